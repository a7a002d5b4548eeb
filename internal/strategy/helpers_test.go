package strategy_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/testenv"
)

type object = scripted.Object

// play runs a strategy on the given replies. One that ends in "…" is cut off, and an empty one failed.
func play(t testing.TB, name string, in strategy.Input, replies ...string) (c strategy.Conclusion, prompts []string) {
	t.Helper()
	s, _ := strategy.Named(name)
	in.Depth, in.Temperature = max(in.Depth, 1), 0.8
	var rounds []strategy.Round
	for {
		c, step := s.Next(in, rounds)
		if step == nil && len(replies) > 0 {
			t.Fatalf("never asked for %q", replies)
		}
		if step == nil {
			return c, prompts
		}
		prompts = append(prompts, step.Prompts...)
		if len(replies) < len(step.Prompts) {
			return c, prompts
		}
		var round strategy.Round
		for _, reply := range replies[:len(step.Prompts)] {
			text, cut := strings.CutSuffix(reply, "…")
			round = append(round, strategy.Reply{Text: text, Truncated: cut})
		}
		rounds, replies = append(rounds, round), replies[len(round):]
	}
}

func warnings(c strategy.Conclusion) string { return strings.Join(c.Warnings, "\n") }

const (
	problem  = "What do 3 pens cost at 4 each?"
	evidence = "The shop adds no tax."
	draft    = "Three pens at four each make 13."
	earlier  = "An earlier reflection."
	role     = "You are an accountant."
	orders   = "Mind the sums."
)

// inBothEras reflects through the server, on a thread, with every argument set.
// It gives test the prompts that the host's model saw, in order of rounds.
func inBothEras(t *testing.T, name string, depth int, replies []string, test func(*testing.T, scripted.Outcome, []string)) {
	for _, version := range []string{scripted.Older, scripted.Newer} {
		t.Run(version, func(t *testing.T) {
			var mu sync.Mutex
			script := append([]string{earlier}, replies...)
			host := &scripted.Host{Version: version, Sample: func(scripted.Sampling) any {
				mu.Lock()
				defer mu.Unlock()
				reply := script[0]
				script = script[1:]
				return scripted.Says(reply)
			}}
			testenv.Serve(t, host)
			thread := host.Reflect(t.Context(), object{"question": "Before?"}).Metadata.ThreadID
			got := host.Reflect(t.Context(), object{
				"strategy": name, "depth": depth, "thread_id": thread,
				"question": problem, "context": evidence, "answer": draft, "system_prompt": role, "user_prompt": orders,
			})
			var saw []string
			for _, s := range host.Sampled()[1:] {
				testenv.Equal(t, "system prompt", s.SystemPrompt, role)
				testenv.Contains(t, s.Text(), problem)
				saw = append(saw, s.Text())
			}
			if len(saw) != len(replies) || got.Metadata.ModelCalls != len(replies) {
				t.Fatalf("%d calls, want %d: %+v", len(saw), len(replies), got)
			}
			test(t, got, saw)
		})
	}
}
