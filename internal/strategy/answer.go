package strategy

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"unicode"
)

// An answer is a short answer, in a form that can be compared.
type answer struct {
	// text is as it was written.
	text string
	// form is the normal form: "1200" for "$1,200.00".
	form string
	// unit is what a number counts, if that was said.
	unit string
	kind answerKind
}

type answerKind int

const (
	prose   answerKind = iota // Another wording may mean the same.
	literal                   // A value in code, or yes or no.
	number
)

var (
	boxed    = pattern(`\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}`)
	fraction = pattern(`\\[dt]?frac\{(\d+)\}\{(\d+)\}`)
	latex    = strings.NewReplacer(`\$`, "$", `\%`, "%", `\(`, "", `\)`, "", `\[`, "", `\]`, "", "{,}", ",", "−", "-")
	quantity = pattern(`^([-+]?)([$€£¥]?) ?(-?)(` + digits + `)\$?( ?[%°]| [\pL /-]+)?$`)
	numbers  = pattern(`\pL*-?[$€£¥]?(?:` + digits + `)\pL*`) // With letters attached, it is a name.
	// qualified spots the words that keep a number from being the answer as it stands.
	qualified = pattern(`(?i)n't\b|[<>≤≥]|\b(?:not|no|never|or|than|least|most|over|under|hundred|thousand|million|billion|dozen|half|squared|negative|minus|pi)\b`)
	// justifies spots a sum that supports the answer instead of giving it: "17, because 3 * 4 = 12".
	justifies = pattern(`(?i)\b(?:because|since|as|where|check\w*)\b`)
)

const digits = `\d+/\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+`

var smallNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")

// maxDigits keeps arithmetic on a runaway reply cheap.
const maxDigits = 400

func parseAnswer(text string) answer {
	a := answer{text: text}
	value := strings.TrimSpace(text)
	if m := boxed().FindStringSubmatch(value); m != nil {
		value = m[1]
	}
	value = undecorate(strings.TrimSuffix(undecorate(value), "."))
	if strings.IndexAny(value, `"'“‘[{(`) == 0 {
		a.form, a.kind = normalizeCode(value), literal
		return a
	}
	value = strings.TrimSpace(fraction().ReplaceAllString(latex.Replace(value), "$1/$2"))
	if form, unit, ok := parseQuantity(value); ok {
		a.form, a.unit, a.kind = form, unit, number
		return a
	}
	a.form = strings.TrimPrefix(strings.TrimRight(fold(value), "!"), "the ")
	if slices.Contains([]string{"yes", "no", "true", "false", "none", "null"}, a.form) {
		a.kind = literal
	}
	return a
}

func parseQuantity(value string) (form, unit string, ok bool) {
	if i := slices.Index(smallNumbers, strings.ToLower(value)); i >= 0 {
		return big.NewInt(int64(i)).String(), "", true
	}
	m := quantity().FindStringSubmatch(value)
	if m == nil || len(m[4]) > maxDigits || len(strings.Fields(m[5])) > 3 || qualified().MatchString(m[5]) {
		return "", "", false
	}
	// Given a whole fraction, SetString would read 010/4 as octal.
	above, below, _ := strings.Cut(strings.ReplaceAll(m[4], ",", ""), "/")
	n, _ := new(big.Rat).SetString(above)
	d, _ := new(big.Rat).SetString(cmp.Or(below, "1"))
	if d.Sign() == 0 {
		return "", "", false
	}
	n.Quo(n, d)
	if m[1] == "-" || m[3] == "-" {
		n.Neg(n)
	}
	unit = strings.TrimSuffix(fold(m[5]), "s")
	if m[2] != "" || unit == "dollar" {
		unit = cmp.Or(m[2], "$")
	}
	return n.RatString(), unit, true
}

// normalizeCode evens out quote style, and spacing outside quotes. What is inside them stays.
func normalizeCode(code string) string {
	var out strings.Builder
	var closing rune
	escaped := false
	for _, r := range code {
		switch {
		case escaped:
			if r != '"' && r != '\'' {
				out.WriteByte('\\')
			}
			out.WriteRune(r)
			escaped = false
		case closing != 0 && r == '\\':
			escaped = true
		case closing != 0 && r == closing:
			out.WriteByte(0) // Not a quote, which may also be inside.
			closing = 0
		case closing == 0 && closingQuotes[r] != 0:
			out.WriteByte(0)
			closing = closingQuotes[r]
		case closing != 0 || !unicode.IsSpace(r):
			out.WriteRune(r)
		}
	}
	return out.String()
}

var closingQuotes = map[rune]rune{'"': '"', '\'': '\'', '“': '”', '‘': '’'}

// amongNumbers reads a sentence by its number, when it has just one or ends in
// "= 18". It is for questions whose other answers are bare numbers.
func (a answer) amongNumbers() answer {
	sentence := latex.Replace(a.text)
	equals := strings.LastIndexByte(sentence, '=')
	found := numbers().FindAllString(sentence[equals+1:], 2)
	if a.kind != prose || len(found) != 1 || qualified().MatchString(sentence) || equals >= 0 && justifies().MatchString(sentence) {
		return a
	}
	if form, _, ok := parseQuantity(found[0]); ok {
		a.form, a.kind = form, number
	}
	return a
}

// equals reports whether two answers are surely the same.
func (a answer) equals(b answer) bool {
	if a.kind == number && b.kind == number {
		return a.form == b.form && (a.unit == b.unit || a.unit == "" || b.unit == "")
	}
	return a.form == b.form || a.unquoted() == b.text || b.unquoted() == a.text
}

// differs reports whether two answers are surely not the same.
func (a answer) differs(b answer) bool {
	return a.kind != prose && b.kind != prose && a.form != b.form && !a.equals(b)
}

// unquoted lets "Paris" in quotes match Paris without.
func (a answer) unquoted() string {
	if a.kind == literal && strings.Count(a.form, "\x00") == 2 {
		if inner := strings.Trim(a.form, "\x00"); parseAnswer(inner).kind == prose {
			return inner
		}
	}
	return a.text
}

// harmonize reads sentences by their number, if any of the answers is a bare number.
func harmonize(answers []answer) {
	if slices.ContainsFunc(answers, func(a answer) bool { return a.kind == number }) {
		for i, a := range answers {
			answers[i] = a.amongNumbers()
		}
	}
}
