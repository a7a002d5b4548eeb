package report

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/diff"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
)

// A place is a line of a file, as a result names it.
type place struct {
	file string
	line int
}

// addedLines returns the places that the work's diff adds, in its order.
func addedLines(work *material.Material) (added []place) {
	for _, d := range work.Documents {
		if !d.Diff {
			continue
		}
		for row := range diff.Rows(d.Text) {
			if row.Sign() == '+' {
				added = append(added, place{d.Path, row.New})
			}
		}
	}
	return added
}

// anchor returns where to show a finding, since GitHub shows only those on added lines: its file's
// nearest, else the diff's first, else its own. quoted reports whether that is a line of its quote.
func anchor(f finding.Finding, added []place) (at place, quoted bool) {
	first := max(f.Line, 1)
	distance := func(p place) int { return max(first-p.line, p.line-first-strings.Count(f.Quote, "\n"), 0) }
	switch own := slices.DeleteFunc(slices.Clone(added), func(p place) bool { return p.file != f.File }); {
	case len(own) > 0:
		at = slices.MinFunc(own, func(a, b place) int { return distance(a) - distance(b) })
		return at, distance(at) == 0
	case len(added) > 0:
		return added[0], false
	}
	return place{f.File, first}, true
}

// uri returns a file's address from the top of its repository.
func uri(work *material.Material, file string) string {
	pasted := work.Pasted && slices.Contains(work.Changed, file) // Git wrote those from the top.
	if path, ok := work.PathOf(file); ok && !pasted {
		file = path
	}
	if filepath.IsAbs(file) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(file, "/")}).String()
	}
	return (&url.URL{Path: cmp.Or(file, "answer")}).String()
}
