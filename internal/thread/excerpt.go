package thread

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// The budget is about 4,000 tokens. One turn's parts are clipped to fit in it,
// so the newest turn always survives.
const (
	excerptBytes    = 16_000
	questionBytes   = 2_000
	answerBytes     = 4_000
	reflectionBytes = 8_000
)

// An Excerpt is what a model is shown of a thread: the newest turns that fit the budget.
type Excerpt struct {
	// Newest is the ID of the thread's last turn.
	Newest string

	parts []string // Newest first.
	bytes int
}

// String returns the turns in the order in which they happened.
func (e Excerpt) String() string {
	parts := slices.Clone(e.parts)
	slices.Reverse(parts)
	return strings.Join(parts, "\n\n")
}

// add takes a thread's turns from the newest back, and reports whether it wants another.
func (e *Excerpt) add(turn shown) bool {
	e.Newest = cmp.Or(e.Newest, turn.id)
	if e.bytes += len(turn.text) + len("\n\n"); e.bytes > excerptBytes {
		e.parts = append(e.parts, "(Earlier turns are left out.)")
		return false
	}
	e.parts = append(e.parts, turn.text)
	return true
}

// shown is a turn as it stands in an excerpt. Of a long text it has only the two ends.
type shown struct{ id, text string }

func (t Turn) shown() shown {
	s := "Question: " + text.Clip(t.Question, questionBytes)
	if t.Answer != "" {
		s += "\nDraft: " + text.Clip(t.Answer, answerBytes)
	}
	if t.Reflection != "" {
		s += "\nReflection: " + text.Clip(t.Reflection, reflectionBytes)
	}
	return shown{t.ID, s}
}
