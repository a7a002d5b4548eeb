package strategy

import (
	_ "embed"
	"strings"
)

//go:embed verify.md
var verifyText texts

const checksPerDepth = 3

// verify is Chain-of-Verification: plan checks, answer them blind, compare.
var verify = Strategy{Name: "verify", NeedsAnswer: true, blind: true, perDepth: checksPerDepth, text: verifyText, run: runVerify}

func runVerify(in Input, t *transcript) (c Conclusion) {
	const unverified = "The draft was not verified, so it stands."
	limit := checksPerDepth * in.Depth
	plan, ok := t.askOne("planning checks", paragraphs(in.sighted(in.Answer), verifyText.counted("plan", limit)))
	if !ok {
		return c
	}
	questions := readChecks(plan, in.Answer, limit)
	if len(questions) == 0 {
		c.Verdict, c.Reflection = Uncertain, paragraphs(unverified, "Asked for checks, the model wrote:", plan.Text)
		c.warn("the verdict is uncertain because no check could be read from the model's plan")
		return c
	}

	c.Reflection = paragraphs(unverified, "The model planned these checks, and none has a whole answer:", strings.Join(questions, "\n"))
	draft := conclusionOf(in.Answer)
	solves := draft.isValue()
	answers, ok := t.ask("answering the checks blind", checkPrompts(in, questions, solves)...)
	if !ok {
		return c
	}
	var findings []string
	for i, reply := range answers {
		if reply.whole() != "" {
			c.step(questions[i], reply.Text)
			findings = append(findings, "Check: "+questions[i]+"\nFinding: "+reply.Text)
		}
	}
	if len(findings) == 0 {
		c.Verdict = Uncertain
		c.warn("the verdict is uncertain because the checks' answers were cut off; raise max_tokens")
		return c
	}

	c.Reflection = "The checks were answered blind, but not compared with the draft, so there is no verdict. Compare them yourself."
	for _, step := range c.Steps {
		c.Reflection = paragraphs(c.Reflection, step.Question+"\n"+step.Answer)
	}
	var afresh answer // Left empty, it differs from nothing.
	var agrees, disagrees bool
	if final, ok := finalOf(answers[0].whole(), in.blind()); ok && solves {
		afresh = conclusionOf(final)
		agrees, disagrees = compare(afresh, draft)
	}
	shown := paragraphs(in.sighted(in.Answer), tagged("checks", paragraphs(findings...)))
	comparison, ok := t.askOne("comparing the checks with the draft",
		paragraphs(defuse(shown, verdictMarker, finalMarker), agreement(agrees, disagrees), in.instruct(verifyText.get("compare")), verifyText.get("format")))
	if !ok {
		return c
	}
	c.Verdict = c.readVerdict(comparison, shown)
	c.Reflection = paragraphs(c.Verdict.sentence(), unlabelled(comparison.Text))
	if disagrees && c.Verdict == Holds {
		c.warn("the model judged that the draft holds, but solving blind, it reached another answer; see the first step")
	}
	// The checks' findings are the model's own, so it may well repeat their FINAL.
	if final, ok := finalMarker.read(comparison.whole(), in.sighted(in.Answer)); ok && c.Verdict == Flawed {
		c.offerRevision(final.value, draft, afresh)
	}
	return c
}

// offerRevision gives the judge's answer as the revision, unless it is the
// draft's or the blind solution contradicts it: such a revision is mostly wrong.
func (c *Conclusion) offerRevision(final string, draft, afresh answer) {
	revision := conclusionOf(final)
	if same, _ := compare(revision, draft); same || isNone(final) {
		return
	}
	if _, different := compare(revision, afresh); different {
		c.warn("there is no revised_answer because the model's correction differs from its own blind solution; trust neither")
		c.Reflection = paragraphs(c.Reflection, "That correction is in doubt: solving blind, the model reached another answer.")
		return
	}
	c.RevisedAnswer = final
}

// checkPrompts returns a blind prompt for each check.
func checkPrompts(in Input, checks []string, firstSolves bool) (prompts []string) {
	// Shown the problem as a question, a small model answers that and not the check.
	background := paragraphs(tagged("context", in.Context), tagged("background", in.Question))
	for _, check := range checks {
		prompts = append(prompts, paragraphs(background, tagged("check", check), verifyText.get("check")))
	}
	// Planners often ask only about the givens, so the first check solves the problem too.
	if firstSolves {
		prompts[0] = paragraphs(defuse(in.blind(), finalMarker), tagged("check", checks[0]), verifyText.get("solve and check"))
	}
	return prompts
}

// agreement says how the blind solution compares with the draft, if that is sure.
// Left to see it for itself, a small model often does not.
func agreement(same, different bool) string {
	switch {
	case same:
		return verifyText.get("same")
	case different:
		return verifyText.get("different")
	}
	return ""
}
