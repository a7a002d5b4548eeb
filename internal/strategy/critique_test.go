package strategy_test

import (
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestCritiqueFollowsItsOwnQuestions(t *testing.T) {
	replies := []string{"One.\nNEXT QUESTION: Why 13?", "Two.\n**Next question:** Is it 12?", "Three."}
	inBothEras(t, "critique", 3, replies, func(t *testing.T, got scripted.Outcome, saw []string) {
		testenv.Contains(t, saw[0], evidence, draft, earlier, orders, "NEXT QUESTION:")
		testenv.Contains(t, saw[1], evidence, draft, earlier, orders, "NEXT QUESTION:", "One.", "Why 13?")
		testenv.Contains(t, saw[2], "One.", "Two.", "Is it 12?")
		testenv.Lacks(t, saw[2], "NEXT QUESTION:")
		testenv.Equal(t, "reflection", got.Reflection, "One.\n\nFollow-up: Why 13?\n\nTwo.\n\nFollow-up: Is it 12?\n\nThree.")
		testenv.Equal(t, "last step", got.Steps[2].Question+got.Steps[2].Answer, "Is it 12?Three.")
	})
}

func TestCritiqueStops(t *testing.T) {
	for reply, warning := range map[string]string{
		"REASONING: One.\nNEXT QUESTION: none": "",
		"One.\n```\nNEXT QUESTION: None.\n```": "",
		"One. Next question: is it so":         "",
		"One.":                                 "the questioning stopped after round 1, whose NEXT QUESTION line could not be read",
	} {
		c, prompts := play(t, "critique", strategy.Input{Question: "Is it so?", Depth: 4}, reply)
		testenv.Equal(t, reply, [3]any{len(prompts), c.Reflection, warnings(c)}, [3]any{1, "One.", warning})
	}
	_, prompts := play(t, "critique", strategy.Input{Question: "Q", Depth: 4}, "One.\nNEXT QUESTION: Is the…")
	testenv.Equal(t, "calls after a cut-off question", len(prompts), 1)
	_, prompts = play(t, "critique", strategy.Input{Question: "Q", Depth: 2}, "One.\nNEXT QUESTION: None of them ran, so why trust it?")
	testenv.Equal(t, "calls after a question that opens with none", len(prompts), 2)
}
