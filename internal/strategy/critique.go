package strategy

import (
	"cmp"
	"fmt"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// critique reviews the question, then follows the model's own next question, depth times in all.
var critique = Strategy{
	Name:     "critique",
	Summary:  "Find the weaknesses, assumptions and other views of a piece of reasoning.",
	perDepth: 1,
	reflect:  runCritique,
}

func runCritique(r *run) Conclusion {
	c := Conclusion{Verbatim: true}
	promptFor := func(followUp string, more bool) model.Prompt {
		const need = model.DefaultMaxTokens
		return r.prompt("critique", need, prompt.With{"SoFar": c.Reflection, "FollowUp": followUp, "More": more, "Need": need})
	}
	if r.N == 1 {
		thought, _ := r.ask.One("reflecting", promptFor("", false))
		c.Reflection = reply.Trim(thought.Text)
		return c
	}

	followUp, asked := "", map[string]bool{"": true, reply.QuestionKey(r.Question): true}
	for round := 1; ; round++ {
		thought, ok := r.ask.One(fmt.Sprintf("reflecting, round %d of at most %d", round, r.N), promptFor(followUp, round < r.N))
		if !ok {
			return c
		}
		thoughts := cmp.Or(reply.Prose(thought.Text, r.shown, reply.NextQuestion), "The model gave no reflection.")
		c.step(thought, cmp.Or(followUp, r.Question), thoughts)
		if followUp != "" {
			thoughts = text.Paragraphs("Follow-up: "+followUp, thoughts)
		}
		c.Reflection = text.Paragraphs(c.Reflection, thoughts)
		if round == r.N {
			return c
		}
		if followUp, ok = reply.ReadNextQuestion(prompt.Whole(thought), r.shown); !ok {
			c.warn("the questioning stopped after round %d, whose NEXT QUESTION line could not be read", round)
		}
		if !ok || asked[reply.QuestionKey(followUp)] {
			return c
		}
		asked[reply.QuestionKey(followUp)] = true
	}
}
