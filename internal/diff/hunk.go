package diff

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A Row is one line of a hunk, with where it stands before and after the change.
type Row struct {
	Text     string
	Old, New int
	// at is its place in the hunk's body. signs is how many it starts with: one for each parent of a merge.
	at, signs int
}

// Sign returns '-' for a line that the result lacks, '+' for one that it gains, and else the row's first byte.
func (r Row) Sign() byte {
	switch signs := r.Text[:min(r.signs, len(r.Text))]; {
	case r.signs == 1 || strings.Trim(signs, " +-") != "":
	case strings.Contains(signs, "-"):
		return '-'
	case strings.Contains(signs, "+"):
		return '+'
	}
	return r.Text[0]
}

// Changed reports whether the line was added or removed.
func (r Row) Changed() bool { return r.Sign() == '+' || r.Sign() == '-' }

// Content returns the line without its signs.
func (r Row) Content() string {
	if !r.Changed() && r.Sign() != ' ' {
		return r.Text
	}
	return r.Text[min(r.signs, len(r.Text)):]
}

// Line returns the row's number after the change, or in a deleted file before it.
func (r Row) Line() int { return cmp.Or(r.New, r.Old) }

// next returns where the row after r stands.
func (r Row) next() Row {
	sign := r.Sign()
	if sign != '+' && sign != '\\' {
		r.Old++
	}
	if sign != '-' && sign != '\\' {
		r.New++
	}
	r.at, r.Text = r.at+len(r.Text), ""
	return r
}

// A Hunk is a run of rows. They are never listed, which would take many times
// their text. Its header is empty once it has been cut.
type Hunk struct {
	header, body string
	start        Row
}

// Rows returns the hunk's lines.
func (h Hunk) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		r := h.start
		r.at = 0
		for r.Text = range strings.Lines(h.body) {
			if !yield(r) {
				return
			}
			r = r.next()
		}
	}
}

// end returns where a row after the hunk's last would stand.
func (h Hunk) end() Row {
	end := h.start
	for r := range h.Rows() {
		end = r.next()
	}
	return end
}

// cut returns the rows from first to last.
func (h Hunk) cut(first, last Row) Hunk {
	if body := h.body[first.at : last.at+len(last.Text)]; len(body) < len(h.body) {
		return Hunk{body: body, start: first}
	}
	return h
}

var hunkHeader = text.Pattern(`^@(@+) (?:-(\d+)\S* )+\+(\d+)`)

// Hunks splits one file's patch. It goes by each line's sign, since people and models miscount.
func Hunks(patch string) (head string, hunks iter.Seq[Hunk]) {
	head = beforeHunk(patch)
	return head, func(yield func(Hunk) bool) {
		start := Row{Old: 1, New: 1, signs: 1}
		for rest := patch[len(head):]; rest != ""; {
			h := Hunk{header: strings.SplitAfterN(rest, "\n", 2)[0], start: start}
			if m := hunkHeader().FindStringSubmatch(h.header); m != nil {
				h.start.signs = len(m[1])
				h.start.Old, _ = strconv.Atoi(m[2])
				h.start.New, _ = strconv.Atoi(m[3])
			}
			if h.body = beforeHunk(rest[len(h.header):]); !yield(h) {
				return
			}
			rest, start = rest[len(h.header)+len(h.body):], h.end()
		}
	}
}

// Rows returns those of all of a patch's hunks.
func Rows(patch string) iter.Seq[Row] {
	_, hunks := Hunks(patch)
	return func(yield func(Row) bool) {
		for h := range hunks {
			for r := range h.Rows() {
				if !yield(r) {
					return
				}
			}
		}
	}
}

// beforeHunk returns the lines up to the next hunk's header.
func beforeHunk(patch string) string {
	if strings.HasPrefix(patch, "@@") {
		return ""
	}
	if end := strings.Index(patch, "\n@@"); end >= 0 {
		return patch[:end+1]
	}
	return patch
}

func (h Hunk) String() string {
	if h.header != "" {
		return h.header + h.body
	}
	start, end := h.start, h.end()
	marks, old := strings.Repeat("@", start.signs+1), fmt.Sprintf("-%d,%d ", start.Old, end.Old-start.Old)
	return fmt.Sprintf("%s %s+%d,%d %[1]s\n", marks, strings.Repeat(old, start.signs), start.New, end.New-start.New) + h.body
}
