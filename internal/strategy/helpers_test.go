package strategy_test

import (
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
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
	c = s.Run(in, func(step prompt.Step) (round []model.Reply, ok bool) {
		for _, p := range step.Prompts {
			prompts = append(prompts, p.Text().String())
		}
		if len(replies) < len(step.Prompts) {
			return nil, false
		}
		for _, reply := range replies[:len(step.Prompts)] {
			text, cut := strings.CutSuffix(reply, "…")
			round = append(round, model.Reply{Text: text, Truncated: cut})
		}
		replies = replies[len(round):]
		return round, true
	})
	if len(replies) > 0 {
		t.Fatalf("never asked for %q", replies)
	}
	return c, prompts
}

// warns fails the test unless there is a warning that holds want, or none if want is empty.
func warns(t testing.TB, c strategy.Conclusion, want string) {
	t.Helper()
	all := strings.Join(c.Warnings, "\n")
	if want == "" {
		testenv.Equal(t, "warnings", all, "")
	} else {
		testenv.Contains(t, all, want)
	}
}

const (
	problem = "What do 3 pens cost at 4 each?"
	draft   = "Three pens at four each make 13.\nA: 13"
)

var pens = strategy.Input{Question: problem, Answer: draft}
