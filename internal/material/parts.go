package material

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/diff"
	"github.com/toby/mirror-mcp/internal/text"
)

// Cut shares a draft and the documents out over parts of at most size bytes, by rank: between
// files where it can, else between hunks, else between lines. What is past the last part is skipped.
func (m *Material) Cut(draft string, size, maxParts int) {
	// One file that needs several parts must not crowd out the others of its rank.
	documents := slices.SortedStableFunc(slices.Values(m.Documents), func(a, b text.Document) int {
		return cmp.Or(cmp.Compare(m.Ranks[a.Path], m.Ranks[b.Path]), min(len(a.Text)/size, 1)-min(len(b.Text)/size, 1))
	})
	if draft != "" {
		documents = slices.Insert(documents, 0, text.Document{Text: draft})
	}
	m.Parts = [][]text.Document{}
	room := 0
	for _, d := range documents {
		var reasons []string
		lead := ""
	pieces:
		for _, piece := range piecesOf(d, size) {
			switch {
			case len(piece.Text) > size:
				reasons = append(reasons, "has a line longer than --part-size")
				continue
			case len(piece.Text) <= room:
			case len(m.Parts) < maxParts:
				m.Parts, room = append(m.Parts, nil), size
			default:
				reasons = append(reasons, "past the last part; raise depth or --part-size, or review less at once")
				break pieces
			}
			m.Parts[len(m.Parts)-1] = append(m.Parts[len(m.Parts)-1], piece)
			room, lead = room-len(piece.Text), "in part: "
		}
		for _, reason := range slices.Compact(reasons) {
			m.drop(d.Path, lead+reason)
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
