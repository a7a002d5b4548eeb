// Package answer compares and tallies answers. It is sure only where no reader
// could disagree, and leaves the rest to a model. It is pure.
package answer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/text"
)

// A Relation is what code can tell of two answers.
type Relation int

// The relations.
const (
	Unknown Relation = iota
	Same
	Different
)

// An Answer is a text that can be compared. The zero value is [Unknown] beside any other.
type Answer struct {
	// Text is as it was written.
	Text   string
	bare   string
	number *number
}

// Of returns text as an answer.
func Of(text string) Answer {
	bare := unwrap(text)
	return Answer{text, bare, parseNumber(bare)}
}

// Compare is sure of the same text in another wrapping, and of two plain numbers.
func Compare(a, b Answer) Relation {
	switch {
	case a.Text == "" || b.Text == "":
		return Unknown
	case a.bare == b.bare:
		return Same
	case a.number != nil && b.number != nil:
		return a.number.compare(b.number)
	}
	return Unknown
}

// maxWrappings keeps unwrapping linear. Models nest three or four.
const maxWrappings = 8

func unwrap(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for range maxWrappings {
		text = strings.TrimSpace(text)
		inside, wrapped := unwrapOnce(text)
		if !wrapped || strings.TrimSpace(inside) == "" {
			break
		}
		text = inside
	}
	return strings.TrimSpace(text)
}

func unwrapOnce(s string) (inside string, wrapped bool) {
	if inside, ok := text.Unfence(s); ok {
		return inside, true
	}
	if inside, ok := unpair(s); ok {
		return inside, true
	}
	// In "git add ." and "cd .." the full stop ends no word.
	if rest, ok := strings.CutSuffix(s, "."); ok {
		last, _ := utf8.DecodeLastRuneInString(rest)
		_, paired := unpair(rest)
		return rest, paired || unicode.IsLetter(last) || unicode.IsDigit(last)
	}
	return "", false
}

func unpair(s string) (string, bool) {
	if inside, ok := text.Unquote(s); ok {
		return inside, true
	}
	if inside, ok := text.Between(s, `\boxed{`, "}"); ok {
		return inside, balanced(inside)
	}
	// Around anything else, these may be a shell's or a pattern's.
	for _, math := range [][2]string{{"$$", "$$"}, {"$", "$"}, {`\(`, `\)`}, {`\[`, `\]`}} {
		if inside, ok := text.Between(s, math[0], math[1]); ok {
			inside = strings.TrimSpace(inside)
			return inside, strings.HasPrefix(inside, `\boxed{`) || parseNumber(inside) != nil
		}
	}
	return "", false
}

func balanced(text string) bool {
	depth := 0
	for i := 0; i < len(text) && depth >= 0; i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	return depth == 0
}
