// Package quote finds where a quotation stands in a text or a diff.
package quote

import (
	"slices"
	"strings"
	"unicode"

	"github.com/toby/mirror-mcp/internal/text"
)

// A Place is where a quotation stands.
type Place struct {
	// Document is its place in the list that was searched.
	Document int
	Path     string
	// Line is in the file as it is after any change.
	Line int
	// Quote is the text as it is there.
	Quote string
	// Changed is set if it touches a line that a diff adds or removes.
	Changed bool
	// Removed is set if it is not in the text as that is now.
	Removed bool

	// view is 0 for the text as it is now.
	view int
}

// A Hint chooses among the places of one quotation. It never makes one.
type Hint struct {
	File string
	Line int
	// Seen, if set, tells the documents that whoever quotes was shown.
	Seen func(document int) bool
}

// A Finder looks quotations up in documents, ignoring spacing. It is not safe for concurrent use.
type Finder struct {
	documents []text.Document
	views     [][]view
}

// NewFinder returns a finder, which does no work until it is asked.
func NewFinder(documents []text.Document) *Finder {
	return &Finder{documents, make([][]view, len(documents))}
}

// Find returns where a whole quotation stands, as it is or without the code marks that a model may have put around it.
func (f *Finder) Find(quoted string, hint Hint) (Place, bool) {
	places := f.places(quoted, hint)
	if bare := unwrap(quoted); places == nil && bare != quoted {
		places = f.places(bare, hint)
	}
	if places == nil {
		return Place{}, false
	}
	return slices.MinFunc(places, hint.compare), true
}

func unwrap(quoted string) string {
	if inside, ok := text.Unfence(quoted); ok {
		return inside
	}
	if inside, ok := text.Unquote(strings.TrimSpace(quoted)); ok {
		return inside
	}
	return quoted
}

// places returns those in the named file, or if it has none, those in the others.
func (f *Finder) places(quoted string, hint Hint) (places []Place) {
	needle := squeeze(quoted)
	if !strings.ContainsFunc(needle, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) && len(needle) < 4 {
		return nil
	}
	for likeness := 0; likeness <= otherFile && places == nil; likeness++ {
		for i, d := range f.documents {
			if hint.likeness(d.Path) != likeness {
				continue
			}
			if f.views[i] == nil {
				f.views[i] = viewsOf(d)
			}
			for side, v := range f.views[i] {
				for _, m := range v.matches(needle) {
					places = append(places, Place{i, d.Path, m.line, string(m.quote), m.changed, side > 0, side})
				}
			}
		}
	}
	return places
}

// How like a path is to the one that a hint names.
const (
	samePath = iota
	sameEnding
	otherFile
)

func (h Hint) likeness(path string) int {
	switch {
	case path == "" || h.File == "":
	case path == h.File:
		return samePath
	case strings.HasSuffix("/"+path, "/"+h.File) || strings.HasSuffix(h.File, "/"+path):
		return sameEnding
	}
	return otherFile
}

// miscount is how far off a model's line number may be, and still outweigh a changed line elsewhere.
const miscount = 3

// compare puts the likelier place first.
func (h Hint) compare(a, b Place) int {
	rank := func(p Place) []int {
		distance := max(p.Line-h.Line, h.Line-p.Line) * min(h.Line, 1)
		return []int{unless(h.Seen == nil || h.Seen(p.Document)), min(distance, miscount+1), unless(p.Changed), p.view, distance}
	}
	return slices.Compare(rank(a), rank(b))
}

func unless(better bool) int {
	if better {
		return 0
	}
	return 1
}
