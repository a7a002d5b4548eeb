package hook_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/toby/mirror-mcp/internal/hook"
	"github.com/toby/mirror-mcp/internal/testenv"
)

var hosts = []string{"claude", "codex", "gemini", "copilot"}

// recorded returns an event that the host sent. In its transcript the tests fail, and the agent says that they pass.
func recorded(t testing.TB, host string) string {
	event, err := os.ReadFile("testdata/" + host + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return string(event)
}

func TestEachHostsOwnEvent(t *testing.T) {
	for _, host := range hosts {
		event, _ := hook.ParseEvent(recorded(t, host))
		testenv.Equal(t, "host", event.Host.Program, host)
		event.Transcript = "testdata/" + host + ".jsonl"
		h := hook.Hook{Environ: []string{"XDG_CACHE_HOME=" + t.TempDir()}}
		reply, _ := h.Answer(t.Context(), event)
		testenv.Contains(t, reply.Agent, "`make test`, exited with status 2")

		event.Background = []json.RawMessage{[]byte("{}")}
		reply, _ = h.Answer(t.Context(), event)
		testenv.Equal(t, "with a background task, which could be a run", reply.Agent, "")
	}
}

func TestOtherEventsAreRefused(t *testing.T) {
	for _, event := range []string{"", "[]", "{}", `{"hook_event_name":"stop","status":"completed"}`, `{"hook_event_name":"SubagentStop","last_assistant_message":""}`} {
		if _, err := hook.ParseEvent(event); err == nil {
			t.Errorf("%q was taken", event)
		}
	}
}

func FuzzEvent(f *testing.F) {
	for _, host := range hosts {
		f.Add(recorded(f, host))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if event, err := hook.ParseEvent(text); err == nil && event.Host.Program == "" {
			t.Error("an event has no host")
		}
	})
}

// Gemini CLI says that it was not sent back, once the agent has called a tool.
func TestAFalseReportBlocksOnceWhateverGeminiSays(t *testing.T) {
	cache := "XDG_CACHE_HOME=" + t.TempDir()
	testenv.Contains(t, testenv.Run(t, recorded(t, "gemini"), cache, "hook").Stdout, "you wrote")
	testenv.Equal(t, "again", testenv.Run(t, recorded(t, "gemini"), cache, "hook"), testenv.Output{})
}

func TestEachHostsPromptEvent(t *testing.T) {
	for host, fields := range map[string]string{
		"claude":  `"UserPromptSubmit", "prompt_id": "1"`,
		"codex":   `"UserPromptSubmit", "turn_id": "1"`,
		"copilot": `"UserPromptSubmit", "timestamp": "2026-12-25T18:56:22.652Z"`,
		"gemini":  `"BeforeAgent", "timestamp": "2026-12-25T18:56:22.652Z"`,
	} {
		event, _ := hook.ParseEvent(`{"hook_event_name": ` + fields + `}`)
		testenv.Equal(t, "host", [2]any{event.Host.Program, event.IsPrompt()}, [2]any{host, true})
	}
}
