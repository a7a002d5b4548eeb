package diff

import (
	"bytes"

	"github.com/toby/mirror-mcp/internal/text"
)

// headerRoom is enough for a hunk's header.
const headerRoom = 200

// Pieces cuts a patch to a size, between hunks where it can. Each piece repeats the file's header.
func Pieces(patch string, size int) (pieces []string) {
	head, hunks := Hunks(patch)
	if size -= len(head); size <= headerRoom || head == patch {
		return []string{patch}
	}
	var piece []byte
	flush := func() {
		pieces, piece = append(pieces, head+string(piece)), piece[:0]
	}
	add := func(text string) {
		if len(piece) > 0 && len(piece)+len(text) > size {
			flush()
		}
		piece = append(piece, text...)
	}
	for h := range hunks {
		if len(h.header)+len(h.body) <= size || h.body == "" {
			add(h.String())
			continue
		}
		start := Row{Old: h.old, New: h.new}
		for run := range text.Runs(h.body, size-headerRoom) {
			cut := Hunk{body: run, old: start.Old, new: start.New}
			add(cut.String())
			start = cut.end()
		}
	}
	flush()
	return pieces
}

// maxContext bounds the lines around a change. In a data file, git takes the whole file for one function.
const maxContext = 200

// WithoutFarContext returns a patch, cut in place to the lines that are near a changed one.
func WithoutFarContext(patch []byte) []byte {
	if bytes.Count(patch, []byte("\n ")) <= maxContext {
		return patch
	}
	head, hunks := Hunks(string(patch))
	out := append(patch[:0], head...)
	for h := range hunks {
		for _, near := range h.nearChanges() {
			out = append(out, near.String()...)
		}
	}
	return out
}

// nearChanges returns the runs of rows that are within maxContext of a changed one.
func (h Hunk) nearChanges() (runs []Hunk) {
	var recent [maxContext + 1]Row
	var first Row
	i, changed := 0, 0 // The numbers of this row, and of the last that was changed.
	for r := range h.Rows() {
		recent[i%len(recent)] = r
		if r.Changed() {
			if runs == nil || i-changed > 2*maxContext+1 {
				first, runs = recent[max(i-maxContext, 0)%len(recent)], append(runs, Hunk{})
			}
			changed = i
		}
		if runs != nil && i-changed <= maxContext {
			runs[len(runs)-1] = h.cut(first, r.at+len(r.Text))
		}
		i++
	}
	return runs
}
