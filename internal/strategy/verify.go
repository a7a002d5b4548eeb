package strategy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/answer"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// verify is Chain-of-Verification: plan checks, answer them blind, compare.
var verify = Strategy{
	Name:     "verify",
	Summary:  "Check a draft's facts and steps without sight of the draft, and give a verdict.",
	Needs:    [][]string{{"answer"}},
	perDepth: 3,
	reflect:  runVerify,
}

// maxSolvedBytes is the longest conclusion that is worth reaching a second time.
const maxSolvedBytes = 1000

func runVerify(r *run) (c Conclusion) {
	const unverified = "The draft was not verified."
	c.warnIfNotBlind(r.Input)
	planning := r.prompt("plan", prompt.RoomFor(""), nil)
	planning.Cache = true // The evidence goes out again.
	plan, ok := r.ask.One("planning checks", planning)
	if !ok {
		return c
	}
	checks := r.checksIn(plan)
	if len(checks) == 0 {
		c.Verdict, c.Reflection = finding.Uncertain, text.Paragraphs(unverified, "Asked for checks, the model wrote:", reply.Trim(plan.Text))
		c.warn("the verdict is uncertain because no check could be read from the model's plan")
		return c
	}

	c.Reflection = text.Paragraphs(unverified, "The model planned these checks, and none has a whole answer:", strings.Join(checks, "\n"))
	var prompts []model.Prompt
	for i, check := range checks {
		prompts = append(prompts, prompt.InTurn(r.prompt("check", prompt.RoomFor(""), prompt.With{"Check": check}), i))
	}
	// Planners often ask only about the givens, so the first check solves the problem too.
	solves := len(reply.Conclusion(r.Answer)) <= maxSolvedBytes
	if solves {
		prompts[0] = prompt.InTurn(r.prompt("solve and check", prompt.RoomFor(""), prompt.With{"Check": checks[0]}), 0)
	}
	replies, ok := r.ask.All("answering the checks blind", prompts...)
	if !ok {
		return c
	}
	var findings []string
	var answered []model.Reply
	solution := ""
	for i, checked := range replies {
		if prompt.Whole(checked) == "" {
			continue
		}
		finding := reply.Trim(checked.Text)
		if i == 0 && solves {
			finding = reply.Prose(checked.Text, r.shown, reply.Final)
			if solution, ok = reply.ReadFinal(checked.Text, r.shown); ok {
				finding = text.Paragraphs(finding, "Solving blind gave: "+solution)
			}
		}
		c.step(checked, checks[i], finding)
		answered = append(answered, checked)
		findings = append(findings, "Check: "+checks[i]+"\nFinding: "+finding)
	}
	if len(findings) == 0 {
		c.Verdict = finding.Uncertain
		c.warn("the verdict is uncertain because the checks' answers were cut off; raise max_tokens")
		return c
	}

	c.Reflection = "The checks were answered blind, but not compared with the draft, so there is no verdict. Compare them yourself."
	for _, step := range c.Steps {
		c.Reflection = text.Paragraphs(c.Reflection, step.Question+"\n"+step.Answer)
	}
	c.judge(r, text.Paragraphs(findings...), answer.Of(solution), answered)
	return c
}

// checksIn returns the checks of a plan that a blind call may see.
func (r *run) checksIn(plan model.Reply) []string {
	if plan.Truncated {
		plan.Text = plan.Text[:strings.LastIndexByte(plan.Text, '\n')+1]
	}
	checks := slices.DeleteFunc(reply.ReadChecks(plan.Text), func(check string) bool { return quotes(check, r.Answer) })
	return checks[:min(len(checks), r.N)]
}

// judge has the findings compared with the draft. Code tells the judge how the
// blind solution compares, if that is sure: left to see it, a small model often does not.
func (c *Conclusion) judge(r *run, findings string, solution answer.Answer, answered []model.Reply) {
	blind := answer.Compare(solution, draftBeside(r.Answer, solution))
	judgement, ok := r.ask.One("comparing the checks with the draft", r.prompt("compare", prompt.RoomFor(r.Answer),
		prompt.With{"Findings": findings, "Solution": solution.Text, "Agrees": blind == answer.Same, "Disagrees": blind == answer.Different}))
	if !ok {
		return
	}
	c.Verdict = c.readVerdict(judgement, r.shown)
	c.Reflection = text.Paragraphs(text.Sentences(verdictSentence(c.Verdict), creditChecks(answered, judgement, blind)), reply.Prose(judgement.Text, r.shown, reply.Final, reply.Verdict))
	if c.Verdict == finding.Holds && blind == answer.Different {
		c.warn("the model judged that the draft holds, but solving blind, it reached another answer; see the first step")
	}

	final, ok := reply.ReadCorrection(judgement.Text, solution.Text, r.shown)
	correction := answer.Of(final)
	switch {
	case c.Verdict != finding.Flawed || !ok || answer.Compare(correction, draftBeside(r.Answer, correction)) == answer.Same:
	case answer.Compare(correction, solution) == answer.Different: // Such a revision is mostly wrong.
		c.warn("there is no revised_answer because the model's correction differs from its own blind solution; trust neither")
		c.Reflection = text.Paragraphs(c.Reflection, "Its correction, "+final+", is in doubt: solving blind, the model reached "+solution.Text+".")
	default:
		c.RevisedAnswer = final
		c.Reflection = text.Paragraphs(c.Reflection, "The correction:", text.Clip(final, 1500))
	}
}

// creditChecks says who did what under a panel. The first to answer gave any blind solution.
func creditChecks(answered []model.Reply, judgement model.Reply, blind answer.Relation) string {
	if !prompt.FromPanel(answered) {
		return ""
	}
	solved := map[answer.Relation]string{
		answer.Same:      "Solving blind, " + answered[0].Model + " agreed with the draft.",
		answer.Different: "Solving blind, " + answered[0].Model + " dissented.",
	}
	return text.Sentences(prompt.Credit(answered), solved[blind], "The verdict on the checks is that of "+cmp.Or(judgement.Model, "one model")+".")
}

// draftBeside returns the draft as it is to be compared with other answers: by
// its conclusion, unless one of them repeats it whole.
func draftBeside(draft string, others ...answer.Answer) answer.Answer {
	entire := answer.Of(draft)
	if slices.ContainsFunc(others, func(a answer.Answer) bool { return answer.Compare(a, entire) == answer.Same }) {
		return entire
	}
	return answer.Of(reply.Conclusion(draft))
}
