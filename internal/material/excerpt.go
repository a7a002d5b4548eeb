package material

import (
	"iter"
	"strings"

	"github.com/toby/mirror-mcp/internal/diff"
	"github.com/toby/mirror-mcp/internal/text"
)

const (
	// shortBytes is the size up to which a document is its own excerpt.
	shortBytes = 6000
	// functionLines bounds the function around a line, on each side.
	functionLines = 60
)

// Excerpt returns of a long document the function around a line and, of a diff, the other changes too if they fit.
func Excerpt(d text.Document, line int) text.Document {
	if len(d.Text) <= shortBytes {
		return d
	}
	whole := withNumbers(d)
	first, last := functionAround(strings.SplitAfter(whole, "\n"), line)
	if !d.Diff {
		first = max(first, d.First)
		return text.Document{Path: d.Path, First: first, Text: text.Clip(strings.Clone(text.Lines(whole, first, last)), maxLookUpBytes)}
	}
	inFunction := func(r diff.Row) bool { return first <= r.Line() && r.Line() <= last }
	narrow := diff.Narrow(d.Text, 3, func(r diff.Row) bool { return r.Changed() || inFunction(r) })
	if len(narrow) > 2*shortBytes {
		narrow = diff.Narrow(d.Text, 3, inFunction)
	}
	d.Text = narrow
	return d
}

// functionAround returns the lines, from 1, between the unindented ones above and below a line.
func functionAround(lines []string, line int) (first, last int) {
	line = max(min(line, len(lines)), 1)
	outer := func(n int) bool { return indentOf(lines[n-1]) == 0 && strings.TrimSpace(lines[n-1]) != "" }
	const margin = 10 // So that a line at the top level has some company too.
	for first = max(line-margin, 1); first > max(1, line-functionLines) && !outer(first); {
		first--
	}
	for last = min(line+margin, len(lines)); last < min(len(lines), line+functionLines) && !outer(last); {
		last++
	}
	return first, last
}

// maxLine keeps a pasted hunk's header from standing for any amount of blank lines.
const maxLine = 1 << 20

// withNumbers returns a document as its file is after any change, with a blank line for each that it does not hold.
func withNumbers(d text.Document) string {
	var whole strings.Builder
	next := 1
	for number, line := range numbered(d) {
		if number >= next && number < maxLine {
			whole.WriteString(strings.Repeat("\n", number-next) + line)
			next = number + 1
		}
	}
	return whole.String()
}

// numbered returns the lines that a document shows of its file, as that is after any change.
func numbered(d text.Document) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if d.Diff {
			for r := range diff.Rows(d.Text) {
				if r.Sign() != '\\' && (r.Sign() != '-' || r.New == 0) && !yield(r.Line(), r.Content()) {
					return
				}
			}
			return
		}
		number := max(d.First, 1)
		for line := range strings.Lines(d.Text) {
			if !yield(number, line) {
				return
			}
			number++
		}
	}
}

// Holds reports whether a document shows a line of its file.
func Holds(d text.Document, line int) bool {
	for number := range numbered(d) {
		if number == line {
			return true
		}
	}
	return false
}

func lineCount(content string) int {
	return strings.Count(content, "\n") + count(content != "" && !strings.HasSuffix(content, "\n"))
}

// A lineSet has lines of files, by path.
type lineSet map[string]map[int]bool

func linesOf(documents []text.Document) lineSet {
	set := lineSet{}
	for _, d := range documents {
		set.add(d)
	}
	return set
}

func (s lineSet) add(d text.Document) {
	if s[d.Path] == nil {
		s[d.Path] = map[int]bool{}
	}
	for number := range numbered(d) {
		s[d.Path][number] = true
	}
}

func (s lineSet) has(path string, line int) bool { return s[path][line] }

func (s lineSet) hasAll(d text.Document) bool {
	for number := range numbered(d) {
		if !s.has(d.Path, number) {
			return false
		}
	}
	return true
}
