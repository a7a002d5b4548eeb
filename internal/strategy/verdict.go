package strategy

import "strings"

// A Verdict judges the answer that the caller passed in.
type Verdict string

// The verdicts. The zero value means that none was reached.
const (
	Holds     Verdict = "holds"
	Flawed    Verdict = "flawed"
	Uncertain Verdict = "uncertain"
)

var verdictWords = map[string]Verdict{
	"holds": Holds, "hold": Holds, "correct": Holds, "right": Holds,
	"flawed": Flawed, "incorrect": Flawed, "wrong": Flawed,
	"uncertain": Uncertain,
}

var (
	verdictValue = pattern(`^\W*(?:(?:the (?:draft|answer|verdict)|it) (?:is )?\W*)?(\w+)(.*)`)
	// hedged matches what follows the first word of "holds, flawed or uncertain" or "holds? no".
	hedged = pattern(`^[*"'\s]*(?:\?|(?:[,/|]|or\b|and\b)[\s"']*(?:holds|flawed|uncertain)|not\b|no\b|only\b)`)
)

// readVerdict returns the verdict that ends a reply, or else [Uncertain] with a warning.
func (c *Conclusion) readVerdict(reply Reply, shown string) Verdict {
	if reply.Truncated {
		c.warn("the verdict is uncertain because its reply was cut off; raise max_tokens")
		return Uncertain
	}
	if mark, ok := verdictMarker.read(reply.Text, shown); ok {
		m := verdictValue().FindStringSubmatch(strings.ToLower(strings.Trim(mark.value, "_")))
		if m != nil && verdictWords[m[1]] != "" && !hedged().MatchString(m[2]) {
			return verdictWords[m[1]]
		}
	}
	c.warn("the verdict is uncertain because the model's VERDICT line could not be read")
	return Uncertain
}

// sentence opens a reflection with the verdict.
func (v Verdict) sentence() string {
	switch v {
	case Holds:
		return "The draft holds."
	case Flawed:
		return "The draft is flawed."
	default:
		return "The verdict is uncertain, so the draft stands."
	}
}
