package diff

import (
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
		start := h.start
		for run := range text.Runs(h.body, size-headerRoom) {
			cut := Hunk{body: run, start: start}
			add(cut.String())
			start = cut.end()
		}
	}
	flush()
	return pieces
}
