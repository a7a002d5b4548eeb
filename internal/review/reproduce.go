package review

import (
	"slices"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// A Sandbox runs a model's script on the project. A replay gets the same runs without making them again.
type Sandbox interface {
	// Describe says which toolchains a script may use, and under which limits.
	Describe() string
	// HasBase reports whether there is a version from before the change.
	HasBase() bool
	// Run returns [finding.Fails], [finding.Passes] or [finding.Broken], and the end of the output.
	Run(script string, onBase bool) (outcome, output string)
}

const scriptTokens = 4000

// An attempt is the search for one finding's script.
type attempt struct {
	trial
	// broken is the first try, if it could not tell.
	broken *finding.Reproduction
}

// reproduce has a script written and run for each of the first confirmed findings above low.
func reproduce(r *review, findings []finding.Finding) (o outcome) {
	o.findings = slices.Clone(findings)
	var places []int
	var chosen []finding.Finding
	for i, f := range findings {
		if r.Sandbox != nil && f.File != "" && f.Blocks() && f.Checked && !f.Shown() && len(chosen) < scriptsPerDepth*r.Depth {
			places, chosen = append(places, i), append(chosen, f)
		}
	}
	unwritten := 0
	for i, f := range r.prove(chosen) {
		if o.findings[places[i]] = f; f.Reproduction == chosen[i].Reproduction {
			unwritten++
		}
	}
	if unwritten > 0 {
		o.warn("no script could be read from the model for %s", text.Plural(unwritten, "finding"))
	}
	slices.SortStableFunc(o.findings, finding.Finding.Compare)
	return o
}

const scriptPasses = "The script that showed it now passes."

// Prove runs a finding's script on the work, and first has one written if it has none that could tell.
// An open finding is fixed once the script that showed it passes, and a fixed one is open again if its script fails.
func Prove(in Input, ask prompt.Ask, f finding.Finding) finding.Finding {
	r := start(in, ask)
	shown := f.Shown()
	if f.Reproduction != nil && f.Reproduction.After != finding.Broken && f.Reproduction.Folder == r.folder() {
		f = r.runAgain(f)
	} else {
		f = r.prove([]finding.Finding{f})[0]
	}
	switch {
	case f.State == finding.Dismissed:
	case f.Shown():
		f.Status, f.State, f.Reason = finding.Confirmed, finding.Open, ""
	case shown && f.Reproduction.After == finding.Passes:
		f.State, f.Reason = finding.Fixed, scriptPasses
	}
	return f
}

// prove returns the findings with what their scripts showed. Each writer may look things up once, and try again once.
func (r *review) prove(findings []finding.Finding) (proved []finding.Finding) {
	var all []*attempt
	for _, f := range findings {
		all = append(all, &attempt{trial: trial{Finding: f, code: r.codeOf(f)}})
	}
	inRounds(r, all, func(_, open int) string { return "writing " + text.Plural(open, "script") + " to run" })
	for _, a := range all {
		proved = append(proved, a.Finding)
	}
	return proved
}

func (a *attempt) prompt(r *review) model.Prompt {
	with := a.with(r)
	with["Broken"] = a.broken
	return r.prompt("script", scriptTokens, with)
}

// hear takes a reply, and reports whether the writer is to be asked again.
func (a *attempt) hear(r *review, answer model.Reply) (again bool) {
	said := prompt.Whole(answer)
	script, ok := reply.ReadScript(said, a.shown(r))
	if !ok {
		return a.rounds == 0 && a.more(r.Project, reply.ReadNeeds(said, lookUpsEach, a.shown(r)), a.code)
	}
	run := &finding.Reproduction{Script: script, Folder: r.folder()}
	switch run.After, run.Output = r.Sandbox.Run(script, false); {
	case run.After == finding.Fails && r.Sandbox.HasBase():
		run.Before, _ = r.Sandbox.Run(script, true)
	case run.After == finding.Passes:
		a.Status = finding.Unconfirmed
	}
	a.Reproduction = run
	if again = run.After == finding.Broken && a.broken == nil; again {
		a.broken = run
	}
	return again
}

// folder returns where scripts start. One that was written for another root says nothing here.
func (r *review) folder() string {
	if r.Work.Repo == nil {
		return ""
	}
	return r.Work.Repo.Prefix
}

// runAgain returns a finding with its script's run on the work as it is now. How the base ran is history.
func (r *review) runAgain(f finding.Finding) finding.Finding {
	run := *f.Reproduction
	if run.After, run.Output = r.Sandbox.Run(run.Script, false); run.After == finding.Fails {
		f.Status = finding.Confirmed
	}
	f.Reproduction, f.Checked = &run, run.After != finding.Broken
	return f
}

// rerun settles a finding by the script that once showed it, and reports false if there is none, or it cannot tell.
func (o *outcome) rerun(r *review, f finding.Finding) bool {
	if r.Sandbox == nil || !f.Shown() || f.Reproduction.Folder != r.folder() {
		return false
	}
	switch f = r.runAgain(f); f.Reproduction.After {
	case finding.Fails:
		o.findings = append(o.findings, f)
	case finding.Passes:
		o.remove(f, finding.Fixed, scriptPasses, "")
	}
	return f.Checked
}
