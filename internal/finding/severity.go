package finding

import (
	"slices"
	"strings"
	"unicode"

	"github.com/toby/mirror-mcp/internal/text"
)

// severities has the words that models use for ours.
var severities = []struct{ severity, words string }{
	{High, "high highest critical blocker blocking major severe serious urgent fatal error p0 p1 s0 s1 sev0 sev1"},
	{Medium, "medium moderate normal warning p2 s2 sev2"},
	{Low, "low lowest minor nit nits nitpick info informational note trivial cosmetic style suggestion optional p3 p4 s3 s4 sev3 sev4"},
}

// aside is what does not count: a remark in brackets after the first word, or a word that is denied.
var aside = text.Pattern(`\b\W*\(.*\)|\b(?:non|not)\W+(?:an? )?\w+`)

// SeverityOf returns the severity that a model's first such word names, or the top of a range
// such as "low to medium". With no such word it is medium, so that the finding is not overlooked.
func SeverityOf(said string) string {
	words := strings.FieldsFunc(aside().ReplaceAllString(strings.ToLower(said), " "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	first := ""
	for _, word := range words {
		for _, s := range severities {
			if first == "" && slices.Contains(strings.Fields(s.words), word) {
				first = s.severity
			}
		}
	}
	switch {
	case first == High || slices.Contains(words, High):
		return High
	case first == Low && !slices.Contains(words, Medium):
		return Low
	}
	return Medium
}

// Higher returns the graver of two severities.
func Higher(a, b string) string {
	if a == High || b == Low {
		return a
	}
	return b
}
