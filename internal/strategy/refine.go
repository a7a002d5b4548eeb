package strategy

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
)

//go:embed refine.md
var refineText texts

// refine critiques the draft and, only while it is flawed, revises it.
var refine = Strategy{Name: "refine", NeedsAnswer: true, perDepth: 1, text: refineText, run: runRefine}

func runRefine(in Input, t *transcript) (c Conclusion) {
	draft, review := in.Answer, ""
	report := func(standing string) {
		c.Reflection, c.RevisedAnswer = review, ""
		if draft != in.Answer && draft != strings.TrimSpace(in.Answer) {
			c.RevisedAnswer = draft
			c.Reflection = paragraphs(review, "The revised draft:", model.Clip(draft, 1500), standing)
		}
	}
	for cycle := 1; cycle <= in.Depth; cycle++ {
		shown := in.sighted(draft)
		critique, ok := t.askOne(fmt.Sprintf("critiquing draft %d", cycle),
			paragraphs(defuse(shown, verdictMarker), in.instruct(refineText.get("critique")), refineText.get("format")))
		if !ok {
			break
		}
		verdict := c.readVerdict(critique, shown)
		c.step(fmt.Sprintf("Does draft %d hold?", cycle), unlabelled(critique.Text))
		if cycle == 1 {
			c.Verdict, review = verdict, paragraphs(verdict.sentence(), unlabelled(critique.Text))
		}
		report(fmt.Sprintf("A further critique of it gave the verdict: %s.", verdict))
		if verdict != Flawed {
			return c
		}

		revision, ok := t.askOne(fmt.Sprintf("revising draft %d", cycle),
			paragraphs(shown, tagged("critique", critique.Text), refineText.get("revise")))
		if !ok {
			return c
		}
		if revision.Truncated {
			c.warn("a revision was cut off, and not used; raise max_tokens")
			return c
		}
		revised := unwrapped(revision.Text, draft)
		if revised == "" || revised == strings.TrimSpace(draft) {
			c.warn("asked to revise, the model gave no new draft")
			return c
		}
		draft = revised
		c.step(fmt.Sprintf("How should draft %d be revised?", cycle), draft)
		report("This last revision went unchecked.")
	}
	if c.RevisedAnswer != "" {
		c.warn("the last revision went unchecked; check it, or raise depth")
	}
	return c
}

// unwrapped takes a revision out of our own tags, which models sometimes copy
// along with the rest of the prompt.
func unwrapped(revision, draft string) string {
	const opening = "<draft>"
	start := strings.LastIndex("\n"+revision, "\n"+opening)
	if start < 0 || strings.Contains(draft, opening) {
		return revision
	}
	inner, _, _ := strings.Cut(revision[start+len(opening):], "</draft>")
	return strings.TrimSpace(inner)
}
