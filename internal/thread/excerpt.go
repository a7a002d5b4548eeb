package thread

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
)

// The budget is about 4,000 tokens. One turn's parts are clipped to fit in it,
// so the newest turn always survives.
const (
	excerptBytes    = 16_000
	questionBytes   = 2_000
	answerBytes     = 4_000
	reflectionBytes = 8_000
)

// Excerpt returns the newest turns that fit the size budget, as text for a
// model to read, in the order in which they happened.
func Excerpt(turns []Turn) string {
	var parts []string
	room := excerptBytes
	for i, turn := range slices.Backward(turns) {
		part := "Question: " + model.Clip(turn.Question, questionBytes)
		if turn.Answer != "" {
			part += "\nDraft: " + model.Clip(turn.Answer, answerBytes)
		}
		if turn.Reflection != "" {
			part += "\nReflection: " + model.Clip(turn.Reflection, reflectionBytes)
		}
		if room -= len(part) + len("\n\n"); room < 0 {
			parts = append(parts, fmt.Sprintf("(Earlier turns left out: %d.)", i+1))
			break
		}
		parts = append(parts, part)
	}
	slices.Reverse(parts)
	return strings.Join(parts, "\n\n")
}
