// Package quote finds where a quotation stands in a text or a diff.
package quote

import (
	"bytes"
	"cmp"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/diff"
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

// maxMatches bounds the search for the best place of a quotation that stands in many.
const maxMatches = 100

// Find returns where a quotation stands. Of several places it takes one in the named file,
// then one in a document that was seen, then one on a changed line, then one in the new text.
func (f *Finder) Find(quote, named string, seen func(document int) bool) (best Place, found bool) {
	needle := squeeze(quote)
	if !strings.ContainsFunc(needle, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) && len(needle) < 4 {
		return best, false
	}
	bestScore := -1
	for i, d := range f.documents {
		if f.views[i] == nil {
			f.views[i] = viewsOf(d)
		}
		for side, v := range f.views[i] {
			for _, m := range v.matches(needle) {
				score := 0
				for _, better := range []bool{named != "" && d.Path == named, isSameFile(d.Path, named), seen(i), m.changed, side == 0} {
					if score *= 2; better {
						score++
					}
				}
				if score > bestScore && len(bytes.TrimSpace(m.quote)) > 0 {
					best, bestScore = Place{i, d.Path, m.line, string(m.quote)}, score
				}
			}
		}
	}
	return best, bestScore >= 0
}

func isSameFile(path, named string) bool {
	return path != "" && named != "" && (strings.HasSuffix("/"+path, "/"+named) || strings.HasSuffix(named, "/"+path))
}

// A view is one way to read a document: a diff has the new text, the old, and its lines with their signs.
type view struct {
	squeezed string
	// lines are never listed, which would take many times their text.
	lines iter.Seq[viewLine]
}

type viewLine struct {
	// sign is to be matched, but is no part of the file.
	sign, text string
	number     int
	changed    bool
}

func viewsOf(d text.Document) []view {
	if d.Diff {
		return []view{newView(diffLines(d.Text, `-\`)), newView(diffLines(d.Text, `+\`)), newView(diffLines(d.Text, ""))}
	}
	return []view{newView(func(yield func(viewLine) bool) {
		line := viewLine{number: max(d.First, 1)}
		for line.text = range strings.Lines(d.Text) {
			if !yield(line) {
				return
			}
			line.number++
		}
	})}
}

// diffLines returns a patch's rows, without those of some signs. If none is left out, the signs are to be matched.
func diffLines(patch, without string) iter.Seq[viewLine] {
	head, hunks := diff.Hunks(patch)
	return func(yield func(viewLine) bool) {
		for h := range hunks {
			for r := range h.Rows() {
				line := viewLine{text: r.Text, number: cmp.Or(r.New, r.Old), changed: r.Changed()} // A deleted file has no new lines.
				if r.Changed() || r.Sign() == ' ' {
					line.text = r.Text[1:]
				}
				if r.Changed() && without == "" {
					line.sign = r.Text[:1]
				}
				if strings.IndexByte(without, r.Sign()) < 0 && !yield(line) {
					return
				}
			}
			if !yield(viewLine{text: "\x00"}) { // No quotation spans two hunks.
				return
			}
		}
		if without == "" { // A rename, or a change of mode, has only its header to quote.
			yield(viewLine{text: head, number: 1})
		}
	}
}

func newView(lines iter.Seq[viewLine]) view {
	var squeezed strings.Builder
	for line := range lines {
		squeezed.WriteString(line.sign + squeeze(line.text))
	}
	return view{squeezed.String(), lines}
}

// A match is a stretch of a view's squeezed text, and the text behind it.
type match struct {
	start, end int
	line       int
	quote      []byte
	changed    bool
}

// matches returns the first places of a squeezed text.
func (v view) matches(needle string) (all []match) {
	for from := 0; len(all) < maxMatches; from++ {
		at := strings.Index(v.squeezed[from:], needle)
		if at < 0 {
			break
		}
		from += at
		all = append(all, match{start: from, end: from + len(needle)})
	}
	open, at := all, 0
	for line := range v.lines {
		for len(open) > 0 && open[0].end <= at {
			open = open[1:]
		}
		if len(open) == 0 {
			break
		}
		end := at + len(line.sign) + len(squeeze(line.text))
		for i := 0; i < len(open) && open[i].start < end; i++ {
			open[i].add(line, at)
		}
		at = end
	}
	return all
}

// add takes the match's part of a line, which stands at a place in the squeezed text.
func (m *match) add(line viewLine, at int) {
	if at <= m.start {
		m.line = line.number
	}
	at, m.changed = at+len(line.sign), m.changed || line.changed
	for _, r := range line.text {
		if at >= m.end {
			break
		}
		if !unicode.IsSpace(r) {
			at += utf8.RuneLen(r)
		}
		if at > m.start {
			m.quote = utf8.AppendRune(m.quote, r)
		}
	}
}

func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}
