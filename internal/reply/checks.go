package reply

import (
	"strings"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/text"
)

// ChecksInstruction asks for what [ReadChecks] reads.
const ChecksInstruction = "Write only the numbered questions, one a line, with no answers."

var listPrefix = text.Pattern(`(?i)^(?:[-*•]\s+|\(?\d+[.)]\s+|\**(?:q|question|check) ?\d*\**[:.]\**\s*)+`)

// ReadChecks returns a plan's distinct questions, or its list items if it has no question.
func ReadChecks(plan string) []string {
	var questions, items []string
	seen := map[string]bool{"": true}
	for line := range strings.Lines(plan) {
		line = strings.TrimSpace(line)
		prefix := listPrefix().FindString(line)
		check, asks := cutAfterQuestion(unwrap(line[len(prefix):]))
		if seen[QuestionKey(check)] {
			continue
		}
		seen[QuestionKey(check)] = true
		if asks {
			questions = append(questions, check)
		} else if prefix != "" && !strings.HasSuffix(check, ":") {
			items = append(items, check)
		}
	}
	if questions == nil {
		return items
	}
	return questions
}

// cutAfterQuestion drops what follows the last question mark, which is often
// the draft's answer. One inside code, as in `id = ?`, ends no question.
func cutAfterQuestion(line string) (string, bool) {
	end := strings.LastIndexAny(line, "?？")
	if end < 0 || strings.Count(line[:end], "`")%2 == 1 {
		return line, false
	}
	_, size := utf8.DecodeRuneInString(line[end:])
	return line[:end+size], true
}
