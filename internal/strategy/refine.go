package strategy

import (
	"fmt"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// refine critiques the draft and, only while it is flawed, revises it.
var refine = Strategy{
	Name:     "refine",
	Summary:  "Critique a draft, and rewrite it only if it is flawed.",
	Needs:    [][]string{{"answer"}},
	perDepth: 1,
	reflect:  runRefine,
}

func runRefine(r *run) (c Conclusion) {
	draft, review := r.Answer, ""
	report := func(standing string) {
		c.Reflection, c.RevisedAnswer = review, ""
		if reply.Trim(draft) != reply.Trim(r.Answer) {
			c.RevisedAnswer = draft
			c.Reflection = text.Paragraphs(review, "The revised draft:", text.Clip(reply.Trim(draft), 1500), standing)
		}
	}
	for cycle := 1; cycle <= r.N; cycle++ {
		judgement, ok := r.ask.One(fmt.Sprintf("critiquing draft %d", cycle), r.prompt("critique", prompt.RoomFor(""), prompt.With{"Draft": draft}))
		if !ok {
			break
		}
		shown := reply.Shown(append(r.evidence(), r.Question, draft)...)
		verdict, critique := c.readVerdict(judgement, shown), reply.Prose(judgement.Text, shown, reply.Verdict)
		c.step(judgement, fmt.Sprintf("Does draft %d hold?", cycle), text.Paragraphs(verdictSentence(verdict), critique))
		if cycle == 1 {
			c.Verdict, review = verdict, text.Paragraphs(verdictSentence(verdict), critique)
		}
		report(fmt.Sprintf("A further critique judged it: %s.", verdict))
		if verdict != finding.Flawed {
			return c
		}

		revision, ok := r.ask.One(fmt.Sprintf("revising draft %d", cycle),
			r.prompt("revise", prompt.RoomFor(draft), prompt.With{"Draft": draft, "Critique": text.Paragraphs(verdictSentence(verdict), critique)}))
		if !ok {
			return c
		}
		if revision.Truncated {
			c.warn("a revision was cut off, and not used; raise max_tokens")
			return c
		}
		revised := reply.ReadRevision(revision.Text, draft, r.writer.TagFor("draft", draft))
		if revised == "" || reply.Trim(revised) == reply.Trim(draft) {
			c.warn("asked to revise, the model gave no new draft")
			return c
		}
		draft = revised
		c.step(revision, fmt.Sprintf("How should draft %d be revised?", cycle), draft)
		report("This last revision went unchecked.")
	}
	if c.RevisedAnswer != "" {
		c.warn("the last revision went unchecked; check it, or raise depth")
	}
	return c
}
