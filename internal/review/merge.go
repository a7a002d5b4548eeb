package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/toby/mirror-mcp/internal/answer"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// A fault is the reports that name one, and what the history has of it.
type fault struct {
	raised []finding.Finding
	kept   *finding.Kept
}

// merge makes one finding of those that name one fault, here or in the history, and puts the strongest first.
// It holds back those that were dismissed, and brings in the open ones that no one raised again.
func merge(r *review, raised []finding.Finding) (o outcome) {
	faults, others := r.distinct(raised)
	isNew := func(f fault) bool { return f.kept == nil }
	if len(faults) > 1 && slices.ContainsFunc(faults, isNew) {
		var ok bool
		if faults, ok = r.join(faults); !ok {
			o.warn("no merging could be read from the model, so one fault may be listed more than once")
		}
	}
	for _, f := range append(faults, others...) {
		switch {
		case f.kept == nil || f.kept.State != finding.Dismissed:
			o.findings = append(o.findings, r.findingOf(f))
		case f.raised != nil:
			o.remove(r.findingOf(f), finding.Dismissed, f.kept.Reason, "")
		}
	}
	slices.SortStableFunc(o.findings, finding.Finding.Compare)
	return o
}

// maxKeptListed bounds the history's findings in one merge.
const maxKeptListed = 60

// distinct joins what is surely the same. It returns those that may yet be, and then the history's that cannot.
func (r *review) distinct(raised []finding.Finding) (faults, others []fault) {
	matched := map[string]bool{}
	for _, f := range raised {
		var kept *finding.Kept
		if i := slices.IndexFunc(r.Kept, func(k finding.Kept) bool { return k.File == f.File && k.Quote == f.Quote && k.Title == f.Title }); i >= 0 {
			kept, matched[r.Kept[i].ID] = &r.Kept[i], true
		}
		at := slices.IndexFunc(faults, func(known fault) bool {
			first := known.raised[0]
			return kept != nil && known.kept == kept || first.Where() == f.Where() && first.Title == f.Title && first.Detail == f.Detail
		})
		if at < 0 {
			at, faults = len(faults), append(faults, fault{kept: kept})
		}
		faults[at].raised = append(faults[at].raised, f)
	}
	listed := 0
	for i, k := range r.Kept {
		// A reviewer may put the same fault at its other end, in another file of the work.
		near := slices.ContainsFunc(raised, func(f finding.Finding) bool { return f.File == k.File }) || len(raised) > 0 && r.reviews(k.File)
		switch {
		case matched[k.ID]:
		case near && listed < maxKeptListed:
			faults, listed = append(faults, fault{kept: &r.Kept[i]}), listed+1
		default:
			others = append(others, fault{kept: &r.Kept[i]})
		}
	}
	return faults, others
}

// join asks which of the faults are one. Two that the history keeps apart stay so.
func (r *review) join(faults []fault) (joined []fault, ok bool) {
	var lines []string
	var groups []answer.Group
	for i, f := range faults {
		first := cmp.Or(f.kept, new(finding.Kept)).Finding
		if f.raised != nil {
			first = f.raised[0]
		}
		lines, groups = append(lines, text.OneLine(first.Where()+": "+first.Title+" "+first.Detail, 600)), append(groups, answer.Group{i})
	}
	said, _ := r.ask.One("merging the findings", r.prompt("merge", prompt.RoomFor(""), prompt.With{"Findings": lines}))
	sets, ok := reply.ReadSame(prompt.Whole(said), len(faults), reply.Shown(lines...))
	hasKept := func(g answer.Group) bool {
		return slices.ContainsFunc(g, func(i int) bool { return faults[i].kept != nil })
	}
	for _, g := range answer.Join(groups, sets, func(a, b answer.Group) bool { return hasKept(a) && hasKept(b) }) {
		var one fault
		for _, i := range g {
			one.raised, one.kept = append(one.raised, faults[i].raised...), cmp.Or(one.kept, faults[i].kept)
		}
		joined = append(joined, one)
	}
	return joined, ok
}

// findingOf returns a fault as one finding.
func (r *review) findingOf(one fault) (f finding.Finding) {
	if one.raised != nil {
		f = combine(one.raised)
	} else {
		f = one.kept.Finding
		f.RaisedBy, f.Reviewers, f.Models, f.InChange = 0, r.Reviewers, nil, r.inChange(f, false)
	}
	if k := one.kept; k != nil {
		f.ID, f.State, f.Status, f.Reproduction = k.ID, finding.Open, k.Status, k.Reproduction
		if k.Edited && (k.Due || one.raised != nil) { // It stood in other code than this.
			f.Status = finding.Unconfirmed
		}
	}
	return f
}

// combine keeps the strongest report's title and severity, and adds what the others say to its detail.
func combine(raised []finding.Finding) finding.Finding {
	raised = slices.SortedStableFunc(slices.Values(raised), finding.Finding.Compare)
	f := raised[0]
	f.Raisers, f.LookedUp = nil, nil
	reviewers := map[int]bool{}
	for i, member := range raised {
		if !slices.ContainsFunc(raised[:i], func(m finding.Finding) bool { return m.Title == member.Title && m.Detail == member.Detail }) && i > 0 {
			where := member.Where()
			if where != f.Where() {
				where += ": " + text.OneLine(member.Quote, 200)
			}
			f.Detail = text.Paragraphs(f.Detail, fmt.Sprintf("Also raised as: %s (%s)\n%s", member.Title, where, member.Detail))
			f.Notes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Notes, member.Notes))))
		}
		for _, d := range member.LookedUp {
			if !slices.Contains(f.LookedUp, d) {
				f.LookedUp = append(f.LookedUp, d)
			}
		}
		by := member.Raisers[0]
		if f.Raisers, reviewers[by.Reviewer] = append(f.Raisers, by), true; by.Model != "" && !slices.Contains(f.Models, by.Model) {
			f.Models = append(f.Models, by.Model)
		}
	}
	f.RaisedBy = len(reviewers) // A reviewer counts once, whichever parts it raised it in.
	if f.Reviewers = max(f.Reviewers, f.RaisedBy); f.Peers != nil {
		f.Sides = prompt.Sides(f.Models, slices.DeleteFunc(slices.Clone(f.Peers), func(name string) bool { return slices.Contains(f.Models, name) }))
	}
	return f
}
