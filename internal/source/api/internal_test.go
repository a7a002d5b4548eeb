package api

import (
	"errors"
	"net/http"
	"testing"

	"github.com/toby/mirror-mcp/internal/failure"
)

// These addresses are not loopback servers of ours, so nothing is sent to them.
func TestWhereEachSourceWouldCall(t *testing.T) {
	for _, c := range [][3]string{
		{"openai", "", "https://api.openai.com/v1/chat/completions"},
		{"openai", "llm.example/api", "https://llm.example/api/chat/completions"},
		{"openai", "[::1]:8080", "http://[::1]:8080/v1/chat/completions"},
		{"openrouter", "", "https://openrouter.ai/api/v1/chat/completions"},
		{"anthropic", "", "https://api.anthropic.com/v1/messages"},
		{"gemini", "", "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent"},
		{"ollama", "", "http://127.0.0.1:11434/api/chat"},
		{"ollama", "0.0.0.0", "http://127.0.0.1:11434/api/chat"},
		{"ollama", "gpu.example", "http://gpu.example:11434/api/chat"},
		{"ollama", "https://gpu.example", "https://gpu.example/api/chat"},
	} {
		a, err := newAPI(dialects[c[0]], "m", Options{BaseURL: c[1]})
		if err != nil || a.endpoint(request{model: "m"}).String() != c[2] {
			t.Errorf("%s at %q: got %v, %v; want %s", c[0], c[1], a.endpoint(request{model: "m"}), err, c[2])
		}
	}
}

func FuzzReplies(f *testing.F) {
	f.Add(200, "", []byte(`{"choices":[{"message":{"content":[{"type":"text","text":"a"}]}}],"usage":{"completion_tokens":1}}`))
	f.Add(200, "", []byte(`{"candidates":[{"content":{"parts":[{"text":"<think>a"}]}}],"content":"b","message":{"content":"c"}}`))
	f.Add(200, "", []byte(`data: {"choices":[{"delta":{"content":"a"}}],"output":[{"type":"message"}]}`))
	f.Add(429, "1.5", []byte(`{"error":{"code":429,"details":[{"retryDelay":"1s"}]}}`))
	f.Add(200, "", []byte("event: a\ndata: {\"type\":\"response.completed\",\"delta\":{\"text\":\"a\"}}\n\ndata: {\"type\":\"message_start\"}"))
	var apis []*api
	for _, d := range dialects {
		a, _ := newAPI(d, "m", Options{})
		apis = append(apis, a)
	}
	f.Fuzz(func(t *testing.T, status int, retryAfter string, body []byte) {
		for _, a := range apis {
			c, err := a.read(request{}, status, http.Header{"Retry-After": {retryAfter}}, body)
			if _, explained := errors.AsType[*failure.Failure](err); err != nil && !explained || err == nil && status/100 != 2 {
				t.Fatalf("%s: %+v, %v", a.address, c, err)
			}
			if wait, again := backoff(t.Context(), err, 1); again && (wait <= 0 || wait > maxRetryAfter) {
				t.Fatalf("%s: would wait %s", a.address, wait)
			}
		}
	})
}
