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
		reason, _ := hook.Hook{}.Stop(t.Context(), event)
		testenv.Contains(t, reason, "`make test`, exited with status 2")

		event.Background = []json.RawMessage{[]byte("{}")}
		reason, _ = hook.Hook{}.Stop(t.Context(), event)
		testenv.Equal(t, "with a background task, which could be a run", reason, "")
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
