package diff

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A row is one line of a hunk, with where it stands in the hunk's body, and before and after the change.
type Row struct {
	Text         string
	at, Old, New int
}

// sign returns '+' or '-' for a changed line.
func (r Row) Sign() byte { return r.Text[0] }

func (r Row) Changed() bool { return r.Sign() == '+' || r.Sign() == '-' }

// next returns where the row after r stands.
func (r Row) next() Row {
	if r.Sign() != '+' && r.Sign() != '\\' {
		r.Old++
	}
	if r.Sign() != '-' && r.Sign() != '\\' {
		r.New++
	}
	return Row{at: r.at + len(r.Text), Old: r.Old, New: r.New}
}

// A hunk is a run of rows. They are never listed, which would take many times
// their text. Its header is empty once it has been cut.
type Hunk struct {
	header, body string
	old, new     int
}

func (h Hunk) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		r := Row{Old: h.old, New: h.new}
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
	end := Row{Old: h.old, New: h.new}
	for r := range h.Rows() {
		end = r.next()
	}
	return end
}

// cut returns the rows from first up to a place in the body.
func (h Hunk) cut(first Row, end int) Hunk {
	if end-first.at == len(h.body) {
		return h
	}
	return Hunk{body: h.body[first.at:end], old: first.Old, new: first.New}
}

var hunkHeader = text.Pattern(`^@@+ (?:-(\d+)\S* )+\+(\d+)`)

// Hunks splits one file's patch. It goes by each line's sign, since people and models miscount.
func Hunks(patch string) (head string, hunks iter.Seq[Hunk]) {
	head = beforeHunk(patch)
	return head, func(yield func(Hunk) bool) {
		start := Row{Old: 1, New: 1}
		for rest := patch[len(head):]; rest != ""; {
			h := Hunk{header: strings.SplitAfterN(rest, "\n", 2)[0], old: start.Old, new: start.New}
			if m := hunkHeader().FindStringSubmatch(h.header); m != nil {
				h.old, _ = strconv.Atoi(m[1])
				h.new, _ = strconv.Atoi(m[2])
			}
			if h.body = beforeHunk(rest[len(h.header):]); !yield(h) {
				return
			}
			rest, start = rest[len(h.header)+len(h.body):], h.end()
		}
	}
}

// beforeHunk returns the lines up to the next hunk's header.
func beforeHunk(text string) string {
	if strings.HasPrefix(text, "@@") {
		return ""
	}
	if end := strings.Index(text, "\n@@"); end >= 0 {
		return text[:end+1]
	}
	return text
}

func (h Hunk) String() string {
	if h.header != "" {
		return h.header + h.body
	}
	end := h.end()
	return fmt.Sprintf("@@ -%d,%d +%d,%d @@\n", h.old, end.Old-h.old, h.new, end.New-h.new) + h.body
}
