package quote

import (
	"unicode"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/text"
)

var (
	// boundary ends a word although its last character is a letter: a terminal code, or an escape such as \n.
	boundary = text.Pattern(`(?:(?:\x1b|\\(?:e|033|x1[bB]|u001[bB]))[\[(][\d;?]*[A-Za-z]|\\(?:[abfnrtv]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}))$`)
	// unspaced are the scripts in which words are not set apart.
	unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan}
)

// splitsWord reports whether a cut before a byte of a line falls inside a word or a number.
func splitsWord(line string, at int) bool {
	before, size := utf8.DecodeLastRuneInString(line[:at])
	after, nextSize := utf8.DecodeRuneInString(line[at:])
	earlier, _ := utf8.DecodeLastRuneInString(line[:at-size])
	later, _ := utf8.DecodeRuneInString(line[at+nextSize:])
	inNumber := func(a, mark, b rune) bool {
		return unicode.IsDigit(a) && (mark == '.' || mark == ',') && unicode.IsDigit(b)
	}
	return inNumber(earlier, before, after) || inNumber(before, after, later) ||
		inWord(before) && inWord(after) && !boundary().MatchString(line[max(at-32, 0):at])
}

func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_') && !unicode.In(r, unspaced...) && !unicode.Is(unicode.Lm, r)
}
