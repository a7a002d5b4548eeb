package received_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source/received"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestOnlyThinkingIsRemoved(t *testing.T) {
	const whole = ""
	for _, c := range []struct{ material, reply, want string }{
		{"", "<think>hm\nhm</think>\n\n    Yes.", "    Yes."},
		{"", "hm, hm\n</think>\nYes.", "Yes."},
		{"", "<think>a</think><think>b</think> Yes.", "Yes."},
		{"", "Thinking...\nhm\n...done thinking.\n\nYes.", "Yes."},
		{"", "[THINK]hm[/THINK]Yes.", "Yes."},
		{"", "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>Yes.<|return|>", "Yes."},
		{"", "<|channel>thought\nhm<channel|>Yes.", "Yes."},
		{"Why does it split on <think>?", "<think>hm</think>Yes.", "Yes."},
		{"<thinking>\nPlan.\n</thinking>\nGo.", "<thinking>hm</thinking>\n<thinking>\nPlan well.\n</thinking>\nGo.", "<thinking>\nPlan well.\n</thinking>\nGo."},
		{"<thinking>\nPlan.\n</thinking>\nGo.", "<thinking>\nPlan well.\n</thinking>\nGo.", whole},
		{"Start.\n</think>\nEnd.", "Begin.\n</think>\nEnd.", whole},
		{"", "You split on '</think>' but never check for it.", whole},
		{"", "Be brief.\n<thinking>\nPlan.\n</thinking>\nGo.", whole},
		{"", "Like so:\n```\n</think>\n```\nOK.", whole},
		{"", "Text between <think> and </think> is cut.", whole},
	} {
		got, _ := received.WithoutThinking(c.reply, model.Text{c.material})
		testenv.Equal(t, c.reply, got, cmp.Or(c.want, c.reply))
	}
}

func FuzzThinking(f *testing.F) {
	f.Add("<think>a</think>\n</thought>\n<|channel|>final<|message|>b", "<think>")
	f.Fuzz(func(t *testing.T, reply, material string) {
		if got, _ := received.WithoutThinking(reply, model.Text{material}); !strings.Contains(reply, got) {
			t.Fatalf("%q is no part of the reply", got)
		}
	})
}
