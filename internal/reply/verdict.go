package reply

import (
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// Verdict ends a judge's reply.
var Verdict = &Marker{
	label:     "VERDICT",
	spellings: `(?:final[ _])?verdict`,
	asks:      "<holds, flawed or uncertain>",
	spent:     verdicts.spent,
}

var verdicts = choice{
	"holds": "holds", "hold": "holds", "correct": "holds", "right": "holds",
	"flawed": "flawed", "incorrect": "flawed", "wrong": "flawed",
	"uncertain": "uncertain",
}

// ReadVerdict returns "holds", "flawed" or "uncertain".
func ReadVerdict(reply string, shown *Material) (string, bool) {
	value, _ := Verdict.read(scan(reply, Verdict), shown)
	verdict, reason, ok := verdicts.parse(value)
	// A reason for "flawed" may well have a condition. One for "holds" takes it back.
	return verdict, ok && (verdict != "holds" || !hedge().MatchString(reason))
}

// A choice maps the words that a model may use to what each means.
type choice map[string]string

var (
	// chosen matches one word, alone or with a reason that is set off from it.
	chosen = text.Pattern(`^[\W_]*(?:(?:the (?:draft|answer|verdict)|it) (?:is )?[\W_]*)?([a-z]+)(?: up| true| answer)?[\s*_"'”\x60>\]]*` +
		`(?:$|(?:[^\w\s?/|]|because\b|since\b|as\b)\W*(.*))`)
	hedge = text.Pattern(`\?|\b(?:but|however|only|if|unless|except|mostly|partly|partially|probably|likely|maybe|perhaps|` +
		`though|although|yet|assuming|provided|apart|think|guess|sort of|caveats?)\b`)
	saysNo    = text.Pattern(`^no(?:\W*$| or\b)`)
	firstWord = text.Pattern(`^(?:and )?[a-z]*`)
)

func (c choice) parse(value string) (meaning, reason string, ok bool) {
	m := chosen().FindStringSubmatch(strings.ToLower(value))
	if m == nil {
		return "", "", false
	}
	next := strings.TrimPrefix(firstWord().FindString(m[2]), "and ")
	if next == "no" && !saysNo().MatchString(m[2]) { // As in "yes, no guard prevents it".
		next = ""
	}
	wavers := c[next] != "" && c[next] != c[m[1]] || next == "or" || next == "not" || next != "if" && next != "only" && hedge().MatchString(next)
	return c[m[1]], m[2], c[m[1]] != "" && !wavers
}

func (c choice) spent(value string) bool {
	_, reason, ok := c.parse(value)
	return ok && reason == "" || value == ""
}
