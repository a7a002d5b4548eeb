package quote

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/diff"
	"github.com/toby/mirror-mcp/internal/text"
)

// maxMatches bounds the search for the best place of a quotation that stands in many.
const maxMatches = 1000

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
				line := viewLine{text: r.Content(), number: r.Line(), changed: r.Changed()}
				if r.Changed() && without == "" {
					line.sign = squeeze(r.Text[:len(r.Text)-len(line.text)])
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
			yield(viewLine{text: head, number: 1, changed: true})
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
	// split is set if it begins or ends inside a word or a number.
	split bool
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
	return slices.DeleteFunc(all, func(m match) bool { return m.split || len(bytes.TrimSpace(m.quote)) == 0 })
}

// add takes the match's part of a line, which stands at a place in the squeezed text.
func (m *match) add(line viewLine, at int) {
	if at <= m.start {
		m.line = line.number
	}
	at, m.changed = at+len(line.sign), m.changed || line.changed
	for i, r := range line.text {
		if at >= m.end || at == m.start && !unicode.IsSpace(r) {
			m.split = m.split || splitsWord(line.text, i)
		}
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
