package strategy

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed critique.md
var critiqueText texts

// critique reviews the question, then follows the model's own next question, depth times in all.
var critique = Strategy{Name: "critique", perDepth: 1, text: critiqueText, run: runCritique}

func runCritique(in Input, t *transcript) (c Conclusion) {
	if in.Depth == 1 {
		reply, _ := t.askOne("reflecting", paragraphs(in.sighted(in.Answer), in.instruct(critiqueText.get("critique"))))
		return Conclusion{Reflection: reply.Text}
	}
	question, task := in.Question, critiqueText.get("critique")
	asked := map[string]bool{}
	for round := 1; ; round++ {
		asked[questionKey(question)] = true
		shown := paragraphs(in.sighted(in.Answer), tagged("reflection_so_far", c.Reflection))
		heading, format := "", ""
		if round > 1 {
			shown = paragraphs(shown, tagged("follow_up", question))
			heading, task = "Follow-up: "+question, critiqueText.get("follow up")
		}
		if round < in.Depth {
			format = critiqueText.get("format")
		}
		reply, ok := t.askOne(fmt.Sprintf("reflecting, round %d of at most %d", round, in.Depth),
			paragraphs(defuse(shown, nextMarker), in.instruct(task), format))
		if !ok {
			return c
		}

		text := reply.Text
		next, read := nextMarker.read(reply.whole(), shown)
		if read && next.last && strings.TrimSpace(next.before) != "" {
			text = withoutOpenFence(next.before)
		}
		text = unlabelled(text)
		c.Reflection = paragraphs(c.Reflection, heading, text)
		c.step(question, text)
		if round < in.Depth && !read {
			c.warn(fmt.Sprintf("the questioning stopped after round %d, whose NEXT QUESTION line could not be read", round))
		}
		question = next.value
		if round == in.Depth || !read || isNone(question) || asked[questionKey(question)] {
			return c
		}
	}
}

// withoutOpenFence drops the start of a code fence that held only the marker line.
func withoutOpenFence(text string) string {
	if i := strings.LastIndex(text, "```"); i > 0 && strings.Count(text, "```")%2 == 1 && len(strings.Fields(text[i:])) == 1 {
		text = text[:i]
	}
	return strings.TrimSpace(text)
}
