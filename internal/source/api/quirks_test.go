package api_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func named(kind string) api {
	all := apis()
	return all[slices.IndexFunc(all, func(a api) bool { return a.kind == kind })]
}

const (
	responseStart = `{"type":"response.created","response":{"status":"in_progress"}}`
	responseItem  = `{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":"Ye"}]}}`
	messageStart  = `{"type":"message_start","message":{"content":[],"stop_reason":null}}`
	messageText   = `{"type":"content_block_delta","delta":{"type":"text_delta","text":"Ye"}}`
)

func stream(events ...string) (body string) {
	for _, event := range events {
		body += "event: next\r\ndata: " + event + "\r\n\r\n"
	}
	return body
}

func TestOnlyAKnownGoodEndingIsWhole(t *testing.T) {
	for _, c := range []struct{ kind, body, warning string }{
		{"openai", `{"choices":[{"finish_reason":"eos","message":{"content":"Ye"}}]}`, ""},
		{"openai", "\uFEFF" + `{"choices":[{"finish_reason":null,"message":{"content":"Ye"}}]}`, ""},
		{"openai", `{"choices":[{"finish_reason":"insufficient_system_resource","message":{"content":"Ye"}}]}`, "insufficient_system_resource"},
		{"openai", ": hi\n\ndata: {\"choices\":[{\"delta\":{\"content\":\"Y\"}}]}\n\ndata: {\"choices\":[{\"delta\":{\"content\":\"e\"},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n", ""},
		{"openai", `data: {"choices":[{"delta":{"content":"Ye"}}]}`, "broke off"},
		{"anthropic", `{"content":[{"type":"text","text":"Ye"}],"stop_reason":"pause_turn"}`, "pause_turn"},
		{"anthropic", `{"content":[{"type":"text","text":"Ye"}],"stop_reason":"model_context_window_exceeded"}`, "context_window"},
		{"openai", `{"error":"","choices":[{"finish_reason":"stop","message":{"content":"Ye"}}]}`, ""},
		{"openai", stream(responseStart, responseItem, `{"type":"response.completed","response":{"status":"completed","output":[]}}`), ""},
		{"openai", stream(responseStart, responseItem), "broke off"},
		{"anthropic", stream(messageStart, messageText, `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`, `{"type":"message_stop"}`), ""},
		{"anthropic", stream(messageStart, messageText), "broke off"},
		{"gemini", `{"candidates":[{"finishReason":"CONTINUATION","content":{"parts":[{"text":"Ye"}]}}]}`, "cut off"},
		{"ollama", `{"message":{"content":"Ye"},"done":false}`, "done: false"},
		{"ollama", `{"message":{"content":"Y"},"done":false}` + "\n" + `{"message":{"content":"e"},"done":true}`, ""},
	} {
		got := named(c.kind).reflect(t, testenv.Endpoint(t, scripted.Sends(200, c.body)).URL)
		testenv.Equal(t, c.body, [2]any{got.Reflection + got.Failure(), got.Metadata.Truncated}, [2]any{"Ye", c.warning != ""})
		testenv.Contains(t, got.Warnings(), c.warning)
	}
}

func TestAnErrorThatEndsAStreamNamesItsCause(t *testing.T) {
	for _, c := range [][2]string{
		{"openai", stream(`{"choices":[{"delta":{"content":"Ye"}}]}`, `{"error":{"message":"No GPU"}}`, "[DONE]")},
		{"openrouter", `{"choices":[{"finish_reason":"error","error":{"message":"No GPU"},"message":{"content":"Ye"}}]}`},
		{"openai", stream(responseStart, responseItem, `{"type":"response.failed","response":{"error":{"message":"No GPU"}}}`)},
		{"openai", stream(responseStart, `{"type":"error","message":"No GPU"}`)},
		{"anthropic", stream(messageStart, messageText, `{"type":"error","error":{"message":"No GPU"}}`)},
		{"ollama", `{"message":{"content":"Ye"},"done":false}` + "\n" + `{"error":"No GPU"}`},
	} {
		testenv.Contains(t, named(c[0]).reflect(t, testenv.Endpoint(t, scripted.Sends(200, c[1])).URL).Failure(), "No GPU", "try again later")
	}
}

func TestAnAnswerThatCameAsReasoningNamesTheParser(t *testing.T) {
	e := testenv.Endpoint(t, scripted.Sends(200, `{"choices":[{"finish_reason":"stop","message":{"content":"","reasoning_content":"Yes."}}]}`))
	got := chat.reflect(t, e.URL).Failure()
	testenv.Contains(t, got, "reasoning parser")
	testenv.Lacks(t, got, "max_tokens")
}

var smallWindow = scripted.Sends(400, `{"error":{"message":"This model's maximum context length is 4096 tokens."}}`)

func TestOurOwnRetryIsNotBlamedOnThePrompt(t *testing.T) {
	e := testenv.Endpoint(t, scripted.Sends(200, `{"choices":[{"finish_reason":"length","message":{"content":"<think>hm</think>Ye"}}]}`), smallWindow)
	got := chat.reflect(t, e.URL)
	testenv.Equal(t, "result", [2]any{got.Reflection, got.Metadata.Truncated}, [2]any{"Ye", true})
	testenv.Contains(t, chat.reflect(t, testenv.Endpoint(t, scripted.Sends(200, chat.thoughtOnly), smallWindow).URL).Failure(), "window has no room", "4096")
}

func TestABudgetOfOurChoosingShrinksToFit(t *testing.T) {
	e := testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) {
		if r.JSON["max_tokens"].(float64) > 900 {
			smallWindow(w, r)
		} else {
			scripted.Chats("VERDICT: holds")(w, r)
		}
	})
	testenv.Equal(t, "verdict", chat.reflect(t, e.URL, "--strategy=refine", "--answer=A").Verdict, "holds")
	testenv.Contains(t, chat.reflect(t, e.URL, "--strategy=refine", "--answer=A", "--max-tokens=2000").Failure(), "too long")
}

func TestRejectionsThatNameACureAreTriedWithIt(t *testing.T) {
	for rejection, cure := range map[string]string{
		`{"error":{"message":"Could not finish the message because max_tokens or model output limit was reached."}}`: `"max_tokens":25500`,
		`{"error":{"message":"Provider returned error","metadata":{"raw":"Use 'max_completion_tokens' instead."}}}`:  `"max_completion_tokens":500`,
	} {
		e := testenv.Endpoint(t, scripted.Sends(400, rejection), scripted.Chats("Yes."))
		testenv.Equal(t, "reflection", named("openrouter").reflect(t, e.URL).Reflection, "Yes.")
		testenv.Contains(t, e.Requests()[1].Text, cure)
	}
}

func paths(e *scripted.Endpoint) (all string) {
	for _, r := range e.Requests() {
		all += r.URL.Path + " "
	}
	return strings.TrimSpace(all)
}

func TestAModelThatOnlyTheResponsesAPIServes(t *testing.T) {
	e := testenv.Endpoint(t,
		scripted.Sends(404, `{"error":{"message":"This model is only supported in v1/responses and not in v1/chat/completions."}}`),
		scripted.Sends(200, `{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},"error":null,"output":[{"type":"reasoning"}],"usage":{"output_tokens":500}}`),
		scripted.Sends(200, `{"model":"m-pro","status":"completed","error":null,"usage":{"output_tokens":42},"output":[{"type":"reasoning","content":[{"type":"reasoning_text","text":"hm"}]},`+
			`{"type":"message","phase":"commentary","content":[{"type":"output_text","text":"Let me see."}]},{"type":"message","content":[{"type":"output_text","text":"Yes."}]}]}`),
		scripted.Sends(200, `{"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"No."}]}]}`))
	host := &scripted.Host{Version: scripted.Older}
	testenv.Serve(t, host, "--model=openai/m", "--base-url", e.URL, "--stop=END", "--system-prompt=Role.")
	got := host.Reflect(t.Context(), scripted.Object{"question": "Q"})
	testenv.Equal(t, "result", [3]any{got.Reflection, got.Metadata.Model, got.Metadata.TokensUsed}, [3]any{"Yes.", "m-pro", 542})
	testenv.Contains(t, e.Requests()[2].Text, `"input":[{"role":"user","content":"<question-`, `"instructions":"Role."`, `"max_output_tokens":25500`, `"store":false`)
	testenv.Lacks(t, e.Requests()[2].Text, "END")
	testenv.Contains(t, host.Reflect(t.Context(), scripted.Object{"question": "Q"}).Failure(), "refused")
	testenv.Equal(t, "paths", paths(e), "/v1/chat/completions /v1/responses /v1/responses /v1/responses")
}

func TestAnAddressThatLacksItsVersionStillWorks(t *testing.T) {
	for _, wrongPath := range []scripted.Responder{scripted.Sends(404, ""), scripted.Sends(403, "Missing token"), scripted.Sends(200, "<html>")} {
		e := testenv.Endpoint(t, wrongPath, scripted.Chats("Yes."))
		chat.reflect(t, e.URL+"/api", "--depth=2", "--strategy=verify", "--answer=A")
		testenv.Equal(t, "paths", paths(e), "/api/chat/completions /api/v1/chat/completions")
	}
	e := testenv.Endpoint(t, scripted.Sends(401, "Wrong key"), scripted.Sends(404, ""))
	testenv.Contains(t, chat.reflect(t, e.URL+"/openai/deployments/X").Failure(), "Wrong key")
}

func TestAGatewaysTokenIsSentAsABearer(t *testing.T) {
	e := testenv.Endpoint(t, scripted.Sends(401, "Bad token "+key))
	out := testenv.Run(t, "", "ANTHROPIC_BASE_URL="+e.URL, "ANTHROPIC_AUTH_TOKEN="+key, "reflect", "Q", "--model=anthropic/m")
	header := e.Requests()[0].Header
	testenv.Equal(t, "headers", header.Get("Authorization")+header.Get("X-Api-Key"), "Bearer "+key)
	testenv.Contains(t, out.Stderr, "ANTHROPIC_AUTH_TOKEN", "Bad token [redacted]")
}

func TestALongTextArrivesWhole(t *testing.T) {
	text := strings.Repeat("é🙂\"\n<", 20_000)
	e := testenv.Endpoint(t, scripted.Chats("Yes."))
	chat.reflect(t, e.URL, "--context", text)
	testenv.Contains(t, e.Requests()[0].Prompt(), ">\n"+text+"\n</context-")
}
