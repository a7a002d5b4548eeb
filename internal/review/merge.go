package review

import (
	"cmp"
	"slices"

	"github.com/toby/mirror-mcp/internal/answer"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/quote"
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
		kept := r.sameAs(f)
		if kept != nil {
			matched[kept.ID] = true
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

// sameAs returns the nearest of the history's findings with the same file, quote and title, or nil.
func (r *review) sameAs(f finding.Finding) (same *finding.Kept) {
	distance := func(k *finding.Kept) int { return max(k.Line-f.Line, f.Line-k.Line) }
	for i, k := range r.Kept {
		if k.File == f.File && k.Quote == f.Quote && k.Title == f.Title && (same == nil || distance(&k) < distance(same)) {
			same = &r.Kept[i]
		}
	}
	return same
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
		f = r.follow(*one.kept)
		f.RaisedBy, f.Reviewers, f.Models, f.InChange = 0, r.Reviewers, nil, r.inChange(f, false)
	}
	if k := one.kept; k != nil {
		f.ID, f.State, f.Status, f.Reproduction = k.ID, finding.Open, k.Status, k.Reproduction
		f.Severity = finding.Higher(f.Severity, k.Severity) // A milder report is no decision against it.
		if k.Edited && (k.Due || one.raised != nil) {       // It stood in other code than this.
			f.Status = finding.Unconfirmed
		}
	}
	return f
}

// follow returns a kept finding, in the file that the change has moved its code to, if it has.
func (r *review) follow(k finding.Kept) finding.Finding {
	if !k.Due || !k.Edited {
		return k.Finding
	}
	others := slices.DeleteFunc(r.Work.Reviewed(), func(d text.Document) bool { return d.Path == k.File })
	at, found := quote.NewFinder(others).Find(k.Quote, quote.Hint{})
	if !found || !at.Changed || at.Removed {
		return k.Finding
	}
	own, _ := r.Project.File(k.File, k.Line)
	if still, found := quote.NewFinder([]text.Document{own}).Find(k.Quote, quote.Hint{}); !found || still.Removed || slices.Contains(r.Work.Deleted, k.File) {
		k.File, k.Line = at.Path, at.Line
	}
	return k.Finding
}
