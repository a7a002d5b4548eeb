package review

import (
	"cmp"
	"slices"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// needsEach bounds what a check, or a script's writer, may look up in its one round.
const needsEach = 4

// A trial is the check of one finding.
type trial struct {
	finding.Finding
	number int
	// code is what it is shown from the start.
	code []text.Document
	lookUps
	said model.Reply
}

// check has a call try to refute each of the first findings. Of an open one that no one raised
// again, it asks only whether the fault is still there, or runs the script that once showed it.
func check(r *review, findings []finding.Finding) (o outcome) {
	var trials []*trial
	room, passed := map[bool]int{true: checksPerDepth * r.Depth, false: checksPerDepth * r.Depth}, 0
	for _, f := range r.editedFirst(findings) {
		kept, _ := r.kept(f)
		switch raised := f.RaisedBy > 0; {
		case !raised && !kept.Due:
			o.findings = append(o.findings, f)
		case o.rerun(r, f):
		case room[raised] == 0:
			o.findings, passed = append(o.findings, f), passed+1
		default:
			room[raised]--
			trials = append(trials, &trial{Finding: f, number: len(trials), code: r.codeOf(f)})
		}
	}
	if passed > 0 {
		o.warn("%s went unchecked; raise depth", text.Plural(passed, "finding"))
	}
	inRounds(r, trials, func(round, open int) string {
		if round > 0 {
			return "checking again, with what was looked up"
		}
		return "checking " + text.Plural(open, "finding")
	})
	o.settle(r, trials)
	slices.SortStableFunc(o.findings, finding.Finding.Compare)
	return o
}

// editedFirst puts last the open findings whose check can say least, in case there is not room for all.
func (r *review) editedFirst(findings []finding.Finding) []finding.Finding {
	var first, last []finding.Finding
	for _, f := range findings {
		if kept, ok := r.kept(f); ok && !kept.Edited {
			last = append(last, f)
		} else {
			first = append(first, f)
		}
	}
	return append(first, last...)
}

func (t *trial) shown(r *review) *reply.Material { return r.shown(t.code, t.documents()) }

// with returns what each prompt about the finding shows.
func (t *trial) with(r *review) prompt.With {
	with := prompt.With{
		"Rules": r.Work.RulesFor([]text.Document{{Path: t.File}}), "Others": r.namesBeside(nil), "Code": t.code, "Found": t.found, "Notes": t.Notes, "Finding": t.String(),
		"Gone": !slices.ContainsFunc(t.code, func(d text.Document) bool { return d.Path == t.File }) || slices.Contains(r.Work.Deleted, t.File),
	}
	if t.rounds == 0 {
		with["MayLookUp"] = needsEach
	}
	return with
}

func (t *trial) prompt(r *review) model.Prompt {
	with, name := t.with(r), "check"
	if t.RaisedBy == 0 {
		name = "recheck"
	}
	// What the change neither causes nor brings into play still stands if it is known, or its file was named.
	with["MustBeCaused"] = t.InChange != nil && t.ID == "" && t.File != "" && !slices.Contains(r.Work.Named, t.File)
	inChange := slices.ContainsFunc(t.Raisers, func(by finding.Raiser) bool { return by.InChange })
	with["InChange"], with["Outside"] = inChange, t.InChange != nil && !inChange
	var raisers []int
	for _, by := range t.Raisers {
		raisers = append(raisers, by.Member)
	}
	with["Merged"] = len(t.Raisers) > 1
	return prompt.InTurn(r.prompt(name, prompt.RoomFor(""), with), t.number, raisers...)
}

func (t *trial) hear(r *review, said model.Reply) (again bool) {
	t.said = said
	return t.rounds == 0 && t.more(r.Project, reply.ReadNeeds(prompt.Whole(said), needsEach, t.shown(r)), t.code)
}

// settle applies the checks. Only one that says "no" removes a finding.
func (o *outcome) settle(r *review, trials []*trial) {
	unreadable := 0
	for _, t := range trials {
		f := t.Finding
		stands, ok := reply.ReadStands(prompt.Whole(t.said), t.shown(r))
		switch f.Checked, f.LookedUp = ok, slices.Concat(f.LookedUp, t.documents()); {
		case !ok:
			if t.said.Text != "" {
				unreadable++
			}
			if f.Serious() && r.bears(f) {
				o.unchecked = append(o.unchecked, f)
			}
		case stands == "yes":
			f.Status = finding.Confirmed
		case stands == "no":
			o.remove(f, r.fallenState(f), cmp.Or(reply.Prose(t.said.Text, t.shown(r), reply.Stands, reply.Need), "No reason was given."), t.said.Model)
			continue
		}
		if ok && f.Sides != "" {
			f.Sides += " Checked by " + t.said.Model + "."
		}
		o.findings = append(o.findings, f)
	}
	if unreadable > 0 {
		o.warn("%s had no STANDS line to read, or was cut off", text.Plural(unreadable, "check"))
	}
}

// fallenState says what became of a finding that no longer stands.
func (r *review) fallenState(f finding.Finding) string {
	if kept, _ := r.kept(f); kept.Edited {
		return finding.Fixed
	}
	return finding.Refuted
}
