package strategy

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/model"
)

var listPrefix = pattern(`(?i)^(?:[-*•]\s+|\(?\d+[.)]\s+|\**(?:q|question|check) ?\d*\**[:.]\**\s*)+`)

// readChecks returns the plan's questions, or its list items if it has no question.
func readChecks(plan Reply, draft string, limit int) []string {
	text := plan.Text
	if plan.Truncated {
		text = text[:strings.LastIndexByte(text, '\n')+1]
	}
	var questions, items []string
	add := func(list []string, check string) []string {
		repeated := slices.ContainsFunc(list, func(other string) bool { return questionKey(other) == questionKey(check) })
		if len(list) == limit || repeated || questionKey(check) == "" || quotes(check, draft) { // A blind call must not see the draft.
			return list
		}
		return append(list, check)
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		prefix := listPrefix().FindString(line)
		check := model.Clip(undecorate(line[len(prefix):]), 1000)
		// What follows the last question mark is often the draft's answer to it.
		if end := strings.LastIndexAny(check, "?？"); end >= 0 {
			_, size := utf8.DecodeRuneInString(check[end:])
			questions = add(questions, check[:end+size])
		} else if prefix != "" && !strings.HasSuffix(check, ":") {
			items = add(items, check)
		}
	}
	if questions == nil {
		return items
	}
	return questions
}
