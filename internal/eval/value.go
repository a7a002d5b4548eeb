package eval

import (
	"math/big"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// SameValue reports whether two texts are one exact value: a number, or a literal as
// Python and JSON write them. It shares nothing with the comparison that it is used to grade.
func SameValue(a, b string) bool { return valueOf(a) == valueOf(b) }

var (
	amount = text.Pattern(`^[$€£]?(-?\d{1,3}(?:,\d{3})+(?:\.\d+)?|-?\d+(?:\.\d+)?)\.?$`)
	token  = text.Pattern(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\w.+-]+|\S`)
	plain  = text.Pattern(`^-?\d{1,400}(?:\.\d{1,400})?$`)
	quotes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `"`)
)

func valueOf(text string) string {
	text = amount().ReplaceAllStringFunc(strings.TrimSpace(text), func(n string) string {
		return strings.ReplaceAll(amount().FindStringSubmatch(n)[1], ",", "")
	})
	tokens := token().FindAllString(text, -1)
	return items(&tokens, "")
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// items reads up to a closing bracket, and returns what it read in one spelling.
func items(tokens *[]string, closer string) string {
	list := []string{""}
	for len(*tokens) > 0 {
		t := (*tokens)[0]
		*tokens = (*tokens)[1:]
		if t == closer {
			break
		}
		switch {
		case t == ",":
			list = append(list, "")
			continue
		case closers[t] != "":
			t += items(tokens, closers[t]) + closers[t]
		case len(t) > 1 && (t[0] == '"' || t[0] == '\''):
			t = "\x00" + quotes.Replace(t[1:len(t)-1]) + "\x00"
		case plain().MatchString(t):
			n, _ := new(big.Rat).SetString(t)
			t = n.RatString()
		}
		list[len(list)-1] += t + " "
	}
	if closer == "}" { // A dictionary or a set has no order.
		slices.Sort(list)
	}
	return strings.Join(list, ",")
}
