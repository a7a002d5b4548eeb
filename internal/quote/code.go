package quote

import (
	"slices"
	"strings"
	"unicode"

	"github.com/toby/mirror-mcp/internal/text"
)

var (
	lineNumber = text.Pattern(`(?m)^[ \t]*(?:[\w./-]+\.\w+:|L|[Ll]ine )?\d+[ \t]*[:|→.)\t ]`)
	remark     = text.Pattern(`(?:^|\s)(?://|#\s|--\s|/\*|<!--|<--?\s|←).*`)
	ellipsis   = text.Pattern(`\[?(?:\.\.\.|…)\]?`)
)

// The bounds of the lines by which a quotation may be placed. A shorter one, such as "else {", turns up by chance.
const (
	minCodeBytes  = 6
	maxLinesTried = 20
)

// FindCode is [Finder.Find] for a quotation that a model may have numbered, abridged or
// remarked on. If it is not found whole, it is placed by its longest line of code that occurs once.
func (f *Finder) FindCode(quoted string, hint Hint) (Place, bool) {
	unnumbered := lineNumber().ReplaceAllString(unwrap(quoted), "")
	for _, whole := range slices.Compact([]string{quoted, unnumbered}) {
		if at, found := f.Find(whole, hint); found {
			return at, true
		}
	}
	var lines []string
	for line := range strings.Lines(unnumbered) {
		for _, code := range ellipsis().Split(remark().ReplaceAllString(line, ""), -1) {
			if len(squeeze(code)) >= minCodeBytes && strings.ContainsFunc(code, unicode.IsLetter) {
				lines = append(lines, code)
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return len(squeeze(b)) - len(squeeze(a)) })
	for _, line := range lines[:min(len(lines), maxLinesTried)] {
		if places := f.places(line, hint); isOnePlace(places) {
			return slices.MinFunc(places, hint.compare), true
		}
	}
	return Place{}, false
}

// isOnePlace reports whether all stand on one line. What a diff removes counts only if the text is nowhere else.
func isOnePlace(places []Place) bool {
	if len(places) == 0 {
		return false
	}
	first := slices.MinFunc(places, func(a, b Place) int { return a.view - b.view })
	return !slices.ContainsFunc(places, func(p Place) bool { return p.view == first.view && (p.Path != first.Path || p.Line != first.Line) })
}
