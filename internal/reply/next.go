package reply

import (
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// NextQuestion ends a critique that may be followed up.
var NextQuestion = &Marker{
	label:     "NEXT QUESTION",
	spellings: `next[ _]question`,
	asks:      `<the one question most worth examining next, or "none">`,
}

// ReadNextQuestion returns the question, which is empty if the model has none.
func ReadNextQuestion(reply string, shown *Material) (string, bool) {
	question, ok := NextQuestion.read(scan(reply, NextQuestion), shown)
	if isNone(question) {
		return "", ok
	}
	return question, ok
}

var saysNone = text.Pattern(`(?i)^\W*(?:none|n/a|no further questions?)(?:\s*$|\s*[^\w\s]| needed)`)

func isNone(value string) bool { return saysNone().MatchString(value) }

// QuestionKey is the same for two wordings of a question that differ only in form.
func QuestionKey(question string) string { return strings.Trim(fold(question), `?.!"' `) }
