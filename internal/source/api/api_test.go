package api_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

const key = "sk-test-0123456789-0123456789"

// An api is what one provider's documentation says that it takes and sends.
type api struct {
	kind, keyVar, keyHeader, path string
	// request is for the settings in TestEachAPIAnswers, with the prompt as PROMPT.
	request                                    string
	answer, cut, thoughtOnly, refusal, nothing string
	badTemperature, quota                      scripted.Responder
}

var chat = api{
	kind: "openai", keyVar: "OPENAI_API_KEY", keyHeader: "Authorization", path: "/v1/chat/completions",
	request: `{"max_tokens":50,"messages":[{"content":"Role.","role":"system"},{"content":"PROMPT","role":"user"}],"model":"org/m:7b","stop":["END"],"stream":false,"temperature":0}`,
	answer: `{"model":"m-2026","choices":[{"finish_reason":"stop","message":{"content":"Yes.","refusal":null,"reasoning_content":"hm"}}],` +
		`"usage":{"completion_tokens":42},"error":null}`,
	cut:         `{"choices":[{"finish_reason":"length","message":{"content":"Ye"}}]}`,
	thoughtOnly: `{"choices":[{"finish_reason":"length","message":{"content":null}}],"usage":{"completion_tokens":500}}`,
	refusal:     `{"choices":[{"finish_reason":"stop","message":{"content":null,"refusal":"No."}}]}`,
	nothing:     `{"choices":[]}`,
	badTemperature: scripted.Sends(400, `{"error":{"message":"Unsupported value: 'temperature' does not support 0.8 with this model.",`+
		`"type":"invalid_request_error","param":"temperature","code":"unsupported_value"}}`),
	quota: scripted.Sends(429, `{"error":{"message":"You exceeded your current quota.","type":"insufficient_quota","param":null,"code":"insufficient_quota"}}`),
}

func apis() []api {
	router := chat
	router.kind, router.keyVar, router.path = "openrouter", "OPENROUTER_API_KEY", "/api/v1/chat/completions"
	router.refusal = `{"choices":[{"finish_reason":"content_filter","message":{"content":"I"}}]}`
	router.quota = scripted.Sends(200, `{"error":{"code":402,"message":"Insufficient credits."}}`)
	return []api{chat, router, {
		kind: "anthropic", keyVar: "ANTHROPIC_API_KEY", keyHeader: "X-Api-Key", path: "/v1/messages",
		request: `{"max_tokens":50,"messages":[{"content":"PROMPT","role":"user"}],"model":"org/m:7b","stop_sequences":["END"],"stream":false,"system":"Role.","temperature":0}`,
		answer: `{"type":"message","model":"m-2026","content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"Yes."}],` +
			`"stop_reason":"end_turn","usage":{"output_tokens":42}}`,
		cut:            `{"content":[{"type":"text","text":"Ye"}],"stop_reason":"max_tokens"}`,
		thoughtOnly:    `{"content":[{"type":"thinking","thinking":"hm"}],"stop_reason":"max_tokens","usage":{"output_tokens":500}}`,
		refusal:        `{"content":[{"type":"text","text":"I"}],"stop_reason":"refusal"}`,
		nothing:        `{"content":[],"stop_reason":"end_turn"}`,
		badTemperature: scripted.Sends(400, `{"type":"error","error":{"type":"invalid_request_error","message":"temperature is deprecated for this model."}}`),
		quota:          scripted.Sends(400, `{"type":"error","error":{"type":"invalid_request_error","message":"Your credit balance is too low."}}`),
	}, {
		kind: "gemini", keyVar: "GEMINI_API_KEY", keyHeader: "X-Goog-Api-Key", path: "/v1beta/models/org/m:7b:generateContent",
		request: `{"contents":[{"parts":[{"text":"PROMPT"}],"role":"user"}],"generationConfig":{"maxOutputTokens":50,"stopSequences":["END"],"temperature":0},` +
			`"systemInstruction":{"parts":[{"text":"Role."}]}}`,
		answer: `{"modelVersion":"m-2026","candidates":[{"finishReason":"STOP","content":{"parts":[{"text":"hm","thought":true},{"text":"Yes."}]}}],` +
			`"usageMetadata":{"candidatesTokenCount":2,"thoughtsTokenCount":40}}`,
		cut:            `{"candidates":[{"finishReason":"MAX_TOKENS","content":{"parts":[{"text":"Ye"}]}}]}`,
		thoughtOnly:    `{"candidates":[{"finishReason":"MAX_TOKENS","content":{"parts":[{"text":"Y"}]}}],"usageMetadata":{"candidatesTokenCount":1,"thoughtsTokenCount":499}}`,
		refusal:        `{"promptFeedback":{"blockReason":"SAFETY"}}`,
		nothing:        `{"candidates":[]}`,
		badTemperature: scripted.Sends(400, `{"error":{"code":400,"message":"Unsupported temperature.","status":"INVALID_ARGUMENT"}}`),
		quota: scripted.Sends(429, `{"error":{"code":429,"message":"Quota exceeded.","status":"RESOURCE_EXHAUSTED",`+
			`"details":[{"violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]},{"retryDelay":"3s"}]}}`),
	}, {
		kind: "ollama", keyVar: "OLLAMA_API_KEY", keyHeader: "Authorization", path: "/api/chat",
		request: `{"messages":[{"content":"Role.","role":"system"},{"content":"PROMPT","role":"user"}],"model":"org/m:7b",` +
			`"options":{"num_predict":50,"stop":["END"],"temperature":0},"shift":false,"stream":false,"truncate":false}`,
		answer:         `{"model":"m-2026","message":{"content":"Yes.","thinking":"hm"},"done":true,"done_reason":"stop","eval_count":42}`,
		cut:            `{"message":{"content":"Ye"},"done_reason":"length"}`,
		thoughtOnly:    `{"message":{"content":"<think>hm"},"done_reason":"length","eval_count":500}`,
		nothing:        `{"done":true,"done_reason":"load"}`,
		badTemperature: scripted.Sends(400, `{"error":"invalid option: temperature"}`),
	}}
}

func eachAPI(t *testing.T, test func(*testing.T, api)) {
	for _, a := range apis() {
		t.Run(a.kind, func(t *testing.T) { test(t, a) })
	}
}

func (a api) reflect(t *testing.T, url string, args ...string) scripted.Outcome {
	t.Helper()
	out := testenv.Run(t, "", append([]string{
		a.keyVar + "=" + key + "\n", "reflect", "Q", "--json", "--log-level=debug", "--model", a.kind + "/org/m:7b", "--base-url", url,
	}, args...)...)
	testenv.Lacks(t, out.Stdout+out.Stderr, key[:12])
	return out.Outcome()
}

func TestEachAPIAnswers(t *testing.T) {
	eachAPI(t, func(t *testing.T, a api) {
		e := testenv.Endpoint(t, scripted.Sends(200, a.answer), scripted.Sends(200, a.cut))
		got := a.reflect(t, e.URL, "--system-prompt=Role.", "--user-prompt=Go.", "--max-tokens=50", "--temperature=0", "--stop=END")
		m := got.Metadata
		testenv.Equal(t, "result", [6]any{got.Reflection, m.Source, m.Model, m.TokensUsed, m.TokensEstimated, got.Warnings()},
			[6]any{"Yes.", a.kind, "m-2026", 42, false, ""})

		request := e.Requests()[0]
		body, _ := json.Marshal(request.JSON)
		prompt, _ := json.Marshal("<question-4ae815>\nQ\n</question-4ae815>\n\nGo.")
		testenv.Equal(t, "body", string(body), strings.Replace(a.request, `"PROMPT"`, string(prompt), 1))
		testenv.Equal(t, "path", request.RequestURI, a.path)
		testenv.Equal(t, "key sent", strings.HasSuffix(request.Header.Get(a.keyHeader), key), true)
		testenv.Equal(t, "version sent", request.Header.Get("Anthropic-Version") == "2023-06-01", a.kind == "anthropic")

		got = a.reflect(t, e.URL)
		testenv.Equal(t, "cut off", [3]any{got.Reflection, got.Metadata.Truncated, len(e.Requests())}, [3]any{"Ye", true, 2})
	})
}

func TestWhatAModelNeedsIsLearnedOnce(t *testing.T) {
	eachAPI(t, func(t *testing.T, a api) {
		e := testenv.Endpoint(t, a.badTemperature, scripted.Sends(200, a.thoughtOnly), scripted.Sends(200, a.answer))
		host := &scripted.Host{Version: scripted.Older}
		testenv.Serve(t, host, "--model", a.kind+"/m", "--base-url", e.URL)
		for i, tokens := range []int{542, 42} {
			got := host.Reflect(t.Context(), scripted.Object{"question": "Q"})
			testenv.Equal(t, "result", [3]any{got.Reflection, got.Metadata.TokensUsed, len(e.Requests())}, [3]any{"Yes.", tokens, 3 + i})
			testenv.Contains(t, got.Warnings(), "rejects temperature", "--reasoning-tokens")
			testenv.Contains(t, e.Requests()[2+i].Text, ":25500")
			testenv.Lacks(t, e.Requests()[2+i].Text, "temperature")
		}
	})
}

func TestTheReasoningBudgetIsTriedOnceOrNotAtAll(t *testing.T) {
	for tokens, requests := range map[string]int{"100": 2, "0": 1} {
		e := testenv.Endpoint(t, scripted.Sends(200, chat.thoughtOnly))
		testenv.Contains(t, chat.reflect(t, e.URL, "--reasoning-tokens", tokens).Failure(), "raise max_tokens")
		testenv.Equal(t, "requests", len(e.Requests()), requests)
	}
}

func TestRejectedParametersAreRenamedOrMoved(t *testing.T) {
	e := testenv.Endpoint(t,
		scripted.Sends(400, `{"error":{"message":"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.","param":"max_tokens"}}`),
		scripted.Sends(400, `{"error":{"message":"Unsupported parameter: 'stop'.","param":"stop"}}`),
		scripted.Sends(400, `{"error":{"message":"'messages[0].role' does not support 'system' with this model."}}`),
		scripted.Chats("Yes."))
	got := chat.reflect(t, e.URL, "--stop=END", "--system-prompt=Role.")
	testenv.Equal(t, "warnings", len(got.Metadata.Warnings), 3)
	testenv.Contains(t, e.Requests()[3].Text, `"max_completion_tokens":500`, `"role":"user","content":"Role.\n\n`)
	testenv.Lacks(t, e.Requests()[3].Text, `"max_tokens"`, `"stop"`, `"system"`)
}

func TestAnthropicsTemperatureStopsAtOne(t *testing.T) {
	a := apis()[2]
	e := testenv.Endpoint(t, scripted.Sends(200, a.answer))
	testenv.Contains(t, a.reflect(t, e.URL, "--temperature=1.5").Warnings(), "at most 1")
	testenv.Equal(t, "temperature", e.Requests()[0].JSON["temperature"], any(1.0))
}

func TestAddressesAreTakenAsPeopleWriteThem(t *testing.T) {
	e := testenv.Endpoint(t, scripted.Sends(404, ""))
	bare := strings.TrimPrefix(e.URL, "http://")
	for _, c := range [][3]string{
		{"openai", "OPENAI_BASE_URL=" + e.URL + "/", "/v1/chat/completions"},
		{"openai", "OPENAI_BASE_URL=" + bare + "/v1/", "/v1/chat/completions"},
		{"openai", "OPENAI_BASE_URL=" + e.URL + "/v1beta/openai", "/v1beta/openai/chat/completions"},
		{"openai", "OPENAI_BASE_URL=" + e.URL + "/x/chat/completions?api-version=1", "/x/chat/completions?api-version=1"},
		{"openrouter", "MIRROR_BASE_URL=" + e.URL + "/api/v1", "/api/v1/chat/completions"},
		{"anthropic", "ANTHROPIC_BASE_URL=" + e.URL + "/proxy/v1/", "/proxy/v1/messages"},
		{"gemini", "MIRROR_BASE_URL=" + e.URL + "/v1", "/v1beta/models/m:generateContent"},
		{"openai", "OPENAI_BASE_URL=" + e.URL + "/openai/deployments/X?api-version=1", "/openai/deployments/X/chat/completions?api-version=1"},
		{"openai", "OPENAI_BASE_URL=" + e.URL + "/v1/responses", "/v1/responses"},
		{"ollama", `OLLAMA_HOST="` + bare + `"`, "/api/chat"},
		{"ollama", "OLLAMA_HOST=" + bare, "/api/chat"},
		{"ollama", "OLLAMA_HOST=" + strings.TrimPrefix(bare, "127.0.0.1"), "/api/chat"},
		{"ollama", "OLLAMA_HOST=" + strings.Replace(e.URL, "127.0.0.1", "0.0.0.0", 1) + "/v1", "/api/chat"},
	} {
		before := len(e.Requests())
		testenv.Run(t, "", c[1], "reflect", "Q", "--model", c[0]+"/m")
		testenv.Equal(t, c[1], e.Requests()[before].RequestURI, c[2])
	}
}

func TestAKeyGoesToItsOwnSourceOnly(t *testing.T) {
	e := testenv.Endpoint(t, scripted.Sends(404, ""))
	keys := []string{"OPENAI_API_KEY=for-openai", "GOOGLE_API_KEY=for-google", "GEMINI_API_KEY=for-gemini"}
	for _, model := range []string{"openrouter/m", "gemini/m"} {
		testenv.Run(t, "", append(keys, "reflect", "Q", "--model", model, "--base-url", e.URL)...)
	}
	testenv.Equal(t, "openrouter", e.Requests()[0].Header.Get("Authorization"), "")
	testenv.Equal(t, "gemini", e.Requests()[1].Header.Get("X-Goog-Api-Key"), "for-google")
}
