package finding

import (
	"slices"
	"strings"
	"unicode"

	"github.com/toby/mirror-mcp/internal/text"
)

// severities has the words that models use for ours, the highest first.
var severities = []struct{ severity, words string }{
	{High, "high highest critical blocker blocking major severe serious urgent fatal error p0 p1 s0 s1 sev0 sev1"},
	{Medium, "medium moderate normal warning p2 s2 sev2"},
	{Low, "low lowest minor nit nits nitpick info informational note trivial cosmetic style suggestion optional p3 p4 s3 s4 sev3 sev4"},
}

var negated = text.Pattern(`\b(?:non|not)\W+(?:an? )?\w+`)

// SeverityOf returns the highest severity that a model's words name. With none it is medium, so that it is not overlooked.
func SeverityOf(said string) string {
	words := strings.FieldsFunc(negated().ReplaceAllString(strings.ToLower(said), ""), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, s := range severities {
		if slices.ContainsFunc(strings.Fields(s.words), func(word string) bool { return slices.Contains(words, word) }) {
			return s.severity
		}
	}
	return Medium
}
