package answer

import (
	"math/big"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A number is a plain one: digits, with at most a sign, a currency, thousands and a fraction.
type number struct {
	currency string
	// digits are without commas, and without a fraction that is all zeros.
	digits string
}

// A leading zero is not plain: 010 may be eight, and 0644 is not 644.
var plainNumber = text.Pattern(`^([-−]?)\\?([$€£¥]?)([-−]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(\.\d+)?$`)

// maxDigits keeps arithmetic on a runaway reply cheap.
const maxDigits = 400

func parseNumber(text string) *number {
	if len(text) > maxDigits {
		return nil
	}
	m := plainNumber().FindStringSubmatch(text)
	if m == nil || m[1] != "" && m[3] != "" {
		return nil
	}
	n := &number{currency: m[2], digits: strings.ReplaceAll(m[4], ",", "")}
	if strings.Trim(m[5], ".0") != "" {
		n.digits += m[5]
	}
	if m[1]+m[3] != "" {
		n.digits = "-" + n.digits
	}
	return n
}

func (n *number) compare(other *number) Relation {
	switch {
	case n.currency != other.currency && n.currency != "" && other.currency != "":
		return Unknown
	case n.digits == other.digits:
		return Same
	case n.mayBe(other):
		return Unknown
	}
	return Different
}

// mayBe reports whether two spellings could be one number: 3.1 and 3.10, which
// are two versions, or 3.14 and 3.14159.
func (n *number) mayBe(other *number) bool {
	a, _ := new(big.Rat).SetString(n.digits)
	b, _ := new(big.Rat).SetString(other.digits)
	places := min(n.places(), other.places())
	return a.Cmp(b) == 0 || places > 0 && n.places() != other.places() && a.FloatString(places) == b.FloatString(places)
}

func (n *number) places() int {
	_, fraction, _ := strings.Cut(n.digits, ".")
	return len(fraction)
}
