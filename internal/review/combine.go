package review

import (
	"fmt"
	"slices"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/text"
)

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
