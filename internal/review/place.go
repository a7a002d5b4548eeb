package review

import (
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/diff"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/quote"
	"github.com/toby/mirror-mcp/internal/text"
)

// place finds each finding's quote, in the work or in what was looked up. One that is not there is dropped.
func place(r *review, raised []finding.Finding) (o outcome) {
	var partOf []int
	for i, part := range r.Work.Parts {
		partOf = append(partOf, slices.Repeat([]int{i}, len(part))...)
	}
	finder := quote.NewFinder(slices.Concat(r.Work.Reviewed(), r.Work.Looked()))
	var unplaced []string
	for _, f := range raised {
		seen := func(document int) bool { return document >= len(partOf) || partOf[document] == f.Raisers[0].Part }
		at, found := finder.FindCode(f.Quote, quote.Hint{File: f.File, Line: f.Line, Seen: seen})
		if !found {
			o.remove(f, Unplaced, "its quote is not in the work", "")
			unplaced = append(unplaced, f.Title)
			continue
		}
		f.File, f.Line, f.Quote = at.Path, at.Line, at.Quote
		f.InChange = r.inChange(f, at.Changed)
		by := f.Raisers[0]
		by.File, by.Line, by.InChange = f.File, f.Line, f.InChange != nil && *f.InChange
		f.Raisers = []finding.Raiser{by}
		o.findings = append(o.findings, f)
	}
	if unplaced != nil {
		o.warn("dropped %s whose quote is not in the work: %s", text.Plural(len(unplaced), "finding"), text.OneLine(strings.Join(slices.Compact(unplaced), "; "), 300))
	}
	return o
}

// inChange says whether a finding's quote touches a changed line, or nothing if the work is no diff.
func (r *review) inChange(f finding.Finding, known bool) *bool {
	if !r.Work.IsDiff {
		return nil
	}
	last := f.Line + strings.Count(f.Quote, "\n")
	for _, d := range r.documentsOf(f.File) {
		if !d.Diff || known {
			continue
		}
		for row := range diff.Rows(d.Text) {
			known = known || row.Sign() == '+' && f.Line <= row.New && row.New <= last
		}
	}
	return &known
}
