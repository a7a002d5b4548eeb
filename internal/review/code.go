package review

import (
	"path"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/text"
)

// codeOf returns the code around each of a finding's reports, and what was looked up for it.
func (r *review) codeOf(f finding.Finding) (code []text.Document) {
	shows := func(file string, line int) bool {
		return slices.ContainsFunc(code, func(d text.Document) bool { return d.Path == file && material.Holds(d, line) })
	}
	add := func(d text.Document) {
		if !slices.Contains(code, d) {
			code = append(code, d)
		}
	}
	for _, at := range append([]finding.Raiser{{File: f.File, Line: f.Line}}, f.Raisers...) {
		if shows(at.File, at.Line) {
			continue
		}
		if own := r.documentsOf(at.File); len(own) > 0 {
			add(material.Excerpt(own[max(slices.IndexFunc(own, func(d text.Document) bool { return material.Holds(d, at.Line) }), 0)], at.Line))
		}
		if f.RaisedBy > 0 && shows(at.File, at.Line) {
			continue
		}
		switch d, ok := r.Project.File(at.File, at.Line); {
		case ok && f.RaisedBy == 0: // Its fix may lie anywhere in the file.
			add(d)
		case ok:
			add(material.Excerpt(d, at.Line))
		}
	}
	for _, d := range f.LookedUp {
		if d.Path != f.File || !material.Holds(d, f.Line) {
			add(d)
		}
	}
	for _, d := range r.changesNamedIn(f) {
		if !slices.ContainsFunc(code, func(known text.Document) bool { return known.Diff && known.Path == d.Path }) {
			add(d)
		}
	}
	return code
}

// maxCauseBytes bounds what a finding is shown of the changes to other files.
const maxCauseBytes = 12_000

// changesNamedIn returns the diffs of the other files that a finding names. One in an untouched file that names none gets the first.
func (r *review) changesNamedIn(f finding.Finding) (changes []text.Document) {
	others := slices.DeleteFunc(r.Work.Reviewed(), func(d text.Document) bool { return !d.Diff || d.Path == f.File })
	named := slices.DeleteFunc(slices.Clone(others), func(d text.Document) bool { return !strings.Contains(f.Title+f.Detail, path.Base(d.Path)) })
	if len(named) > 0 || len(r.documentsOf(f.File)) > 0 {
		others = named
	}
	for _, d := range others {
		if d = material.Excerpt(d, 0); material.Size(changes)+len(d.Text) <= maxCauseBytes {
			changes = append(changes, d)
		}
	}
	return changes
}
