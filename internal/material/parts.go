package material

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/diff"
	"github.com/toby/mirror-mcp/internal/text"
)

// Cut shares a draft and the documents out over parts of at most size bytes, between
// files where it can, else between hunks, else between lines. What is past the last part is skipped.
func (m *Material) Cut(draft string, size, maxParts int) {
	documents := m.Documents
	if draft != "" {
		documents = append([]text.Document{{Text: draft}}, documents...)
	}
	m.Parts = [][]text.Document{}
	room := 0
	for _, d := range documents {
		var left []Skip
		sent := false
		for _, piece := range piecesOf(d, size) {
			switch {
			case len(piece.Text) > size:
				left = append(left, Skip{Reason: "has a line longer than --part-size"})
				continue
			case len(piece.Text) <= room:
			case len(m.Parts) < maxParts:
				m.Parts, room = append(m.Parts, nil), size
			default:
				left, room = append(left, Skip{Reason: "past the last part; raise depth or --part-size, or review less at once"}), 0
				continue
			}
			m.Parts[len(m.Parts)-1] = append(m.Parts[len(m.Parts)-1], piece)
			room, sent = room-len(piece.Text), true
		}
		for _, skip := range slices.Compact(left) {
			if sent {
				skip.Reason = "in part: " + skip.Reason
			}
			m.skip(cmp.Or(d.Path, "answer"), refusal{skip.Reason, true})
		}
	}
}

func piecesOf(d text.Document, size int) (pieces []text.Document) {
	switch {
	case len(d.Text) <= size:
		return []text.Document{d}
	case d.Diff:
		for _, patch := range diff.Pieces(d.Text, size) {
			pieces = append(pieces, text.Document{Path: d.Path, Text: patch, Diff: true})
		}
		return pieces
	}
	first := max(d.First, 1)
	for run := range text.Runs(d.Text, size) {
		pieces = append(pieces, text.Document{Path: d.Path, Text: run, First: first})
		first += strings.Count(run, "\n")
	}
	return pieces
}
