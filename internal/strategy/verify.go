package strategy

import (
	_ "embed"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/model"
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

	// Planners often ask only about the givens, so the first check also solves the question.
	task := verifyText.get("first check")
	var prompts []string
	for _, question := range questions {
		prompts = append(prompts, paragraphs(in.blind(), tagged("check", question), task))
		task = verifyText.get("check")
	}
	c.Reflection = paragraphs(unverified, "The model planned these checks, and none has a whole answer:", strings.Join(questions, "\n"))
	answers, ok := t.ask("answering the checks blind", prompts...)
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
	shown := paragraphs(in.sighted(in.Answer), tagged("checks", paragraphs(findings...)))
	comparison, ok := t.askOne("comparing the checks with the draft",
		paragraphs(defuse(shown, verdictMarker, finalMarker), in.instruct(verifyText.get("compare")), verifyText.get("format")))
	if !ok {
		return c
	}
	c.Verdict = c.readVerdict(comparison, shown)
	c.Reflection = paragraphs(c.Verdict.sentence(), unlabelled(comparison.Text))
	// The checks' findings are the model's own, so it may well repeat their FINAL.
	final, ok := finalMarker.read(comparison.whole(), in.sighted(in.Answer))
	if ok && c.Verdict == Flawed && !isNone(final.value) && !Same(final.value, in.Answer) {
		c.RevisedAnswer = final.value
	}
	return c
}

var listPrefix = pattern(`(?i)^(?:[-*•]\s+|\(?\d+[.)]\s+|\**(?:q|question|check) ?\d*\**[:.]\**\s*)+`)

// readChecks returns the plan's questions, or its list items if it has no question.
func readChecks(plan Reply, draft string, limit int) []string {
	text := plan.Text
	if plan.Truncated {
		text = text[:strings.LastIndexByte(text, '\n')+1]
	}
	var questions, items []string
	add := func(list []string, check string) []string {
		repeated := slices.ContainsFunc(list, func(other string) bool { return questionKey(other) == questionKey(check) })
		if len(list) == limit || repeated || questionKey(check) == "" || quotes(check, draft) { // A blind call must not see the draft.
			return list
		}
		return append(list, check)
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		prefix := listPrefix().FindString(line)
		check := model.Clip(undecorate(line[len(prefix):]), 1000)
		// What follows the last question mark is often the draft's answer to it.
		if end := strings.LastIndexAny(check, "?？"); end >= 0 {
			_, size := utf8.DecodeRuneInString(check[end:])
			questions = add(questions, check[:end+size])
		} else if prefix != "" && !strings.HasSuffix(check, ":") {
			items = add(items, check)
		}
	}
	if questions == nil {
		return items
	}
	return questions
}
