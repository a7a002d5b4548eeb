package material

import (
	"bytes"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A row is one line of a hunk, with where it stands in the hunk's body, and before and after the change.
type row struct {
	text         string
	at, old, new int
}

// sign returns '+' or '-' for a changed line.
func (r row) sign() byte { return r.text[0] }

func (r row) changed() bool { return r.sign() == '+' || r.sign() == '-' }

// next returns where the row after r stands.
func (r row) next() row {
	if r.sign() != '+' && r.sign() != '\\' {
		r.old++
	}
	if r.sign() != '-' && r.sign() != '\\' {
		r.new++
	}
	return row{at: r.at + len(r.text), old: r.old, new: r.new}
}

// A hunk is a run of rows. They are never listed, which would take many times
// their text. Its header is empty once it has been cut.
type hunk struct {
	header, body string
	old, new     int
}

func (h hunk) rows() iter.Seq[row] {
	return func(yield func(row) bool) {
		r := row{old: h.old, new: h.new}
		for r.text = range strings.Lines(h.body) {
			if !yield(r) {
				return
			}
			r = r.next()
		}
	}
}

// end returns where a row after the hunk's last would stand.
func (h hunk) end() row {
	end := row{old: h.old, new: h.new}
	for r := range h.rows() {
		end = r.next()
	}
	return end
}

// cut returns the rows from first up to a place in the body.
func (h hunk) cut(first row, end int) hunk {
	if end-first.at == len(h.body) {
		return h
	}
	return hunk{body: h.body[first.at:end], old: first.old, new: first.new}
}

var hunkHeader = text.Pattern(`^@@+ (?:-(\d+)\S* )+\+(\d+)`)

// hunksOf splits one file's patch. It goes by each line's sign, since people and models miscount.
func hunksOf(patch string) (head string, hunks iter.Seq[hunk]) {
	head = beforeHunk(patch)
	return head, func(yield func(hunk) bool) {
		start := row{old: 1, new: 1}
		for rest := patch[len(head):]; rest != ""; {
			h := hunk{header: strings.SplitAfterN(rest, "\n", 2)[0], old: start.old, new: start.new}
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

func (h hunk) String() string {
	if h.header != "" {
		return h.header + h.body
	}
	end := h.end()
	return fmt.Sprintf("@@ -%d,%d +%d,%d @@\n", h.old, end.old-h.old, h.new, end.new-h.new) + h.body
}

// maxContext bounds the lines around a change. In a data file, git takes the whole file for one function.
const maxContext = 200

func withoutFarContext(patch []byte) []byte {
	if bytes.Count(patch, []byte("\n ")) <= maxContext {
		return patch
	}
	head, hunks := hunksOf(string(patch))
	out := append(patch[:0], head...)
	for h := range hunks {
		for _, near := range h.nearChanges() {
			out = append(out, near.String()...)
		}
	}
	return out
}

// nearChanges returns the runs of rows that are within maxContext of a changed one.
func (h hunk) nearChanges() (runs []hunk) {
	var recent [maxContext + 1]row
	var first row
	i, changed := 0, 0 // The numbers of this row, and of the last that was changed.
	for r := range h.rows() {
		recent[i%len(recent)] = r
		if r.changed() {
			if runs == nil || i-changed > 2*maxContext+1 {
				first, runs = recent[max(i-maxContext, 0)%len(recent)], append(runs, hunk{})
			}
			changed = i
		}
		if runs != nil && i-changed <= maxContext {
			runs[len(runs)-1] = h.cut(first, r.at+len(r.text))
		}
		i++
	}
	return runs
}
