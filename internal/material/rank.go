package material

import (
	"cmp"
	"slices"

	"github.com/toby/mirror-mcp/internal/text"
)

// A rank says what a review reads first, when not all fits.
type rank int

const (
	editedSource rank = iota
	newSource
	otherText
	// A review is whole without the last two.
	deletedText
	vendoredEdit
)

func rankOfEdited(name string) rank {
	if IsSource(name) {
		return editedSource
	}
	return otherText
}

func rankOfNew(name string) rank { return max(rankOfEdited(name), newSource) }

// maxFiles bounds what one short argument can stand for.
const maxFiles = 2000

// add takes a document. Past the limits that is an error for evidence, and a review drops what it needs least.
func (r *reader) add(d text.Document, rank rank, warning string) error {
	if known, ok := r.Ranks[d.Path]; !ok || rank < known {
		r.Ranks[d.Path] = rank
	}
	if r.Request.Use == ForReview && len(d.Text) > r.Request.Limit {
		r.drop(d.Path, noRoom.reason)
		return nil
	}
	r.warn(warning)
	r.Documents, r.size = append(r.Documents, d), r.size+len(d.Text)
	for r.size > r.Request.Limit || len(r.Documents) > maxFiles {
		switch {
		case r.Request.Use == ForReview:
		case r.size > r.Request.Limit:
			return r.Request.TooMuch
		default:
			return invalid("that is over the limit of 2,000 files", "name fewer files, or a smaller diff")
		}
		worst, worstRank := 0, editedSource
		for i, d := range r.Documents {
			if r.Ranks[d.Path] >= worstRank {
				worst, worstRank = i, r.Ranks[d.Path]
			}
		}
		r.drop(r.Documents[worst].Path, noRoom.reason)
		r.size -= len(r.Documents[worst].Text)
		r.Documents = slices.Delete(r.Documents, worst, worst+1)
	}
	return nil
}

// drop lists a path that found no room.
func (m *Material) drop(path, reason string) {
	switch m.Ranks[path] {
	case vendoredEdit:
		m.skip(path, refusalOf(refusePlace(path)))
	case deletedText:
		m.skip(path, refusal{reason: "deleted, and there was room only for its name"})
	default:
		m.skip(cmp.Or(path, "answer"), refusal{reason, true})
	}
}
