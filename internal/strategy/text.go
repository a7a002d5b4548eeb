package strategy

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// pattern compiles an expression on its first use, to spare start-up.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// fold evens out case and white space.
func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// quotes reports whether text holds the draft, and the draft is a sentence or
// more. A shorter one, such as 42, turns up by chance.
func quotes(text, draft string) bool {
	words := strings.Fields(draft)
	if len(words) < 4 && len(draft) < 24 {
		return false
	}
	return strings.Contains(fold(text), strings.TrimSuffix(fold(draft), "."))
}

// questionKey is the same for two wordings of a question that differ only in form.
func questionKey(question string) string { return strings.Trim(fold(question), `?.!"' `) }

var saysNone = pattern(`(?i)^\W*(?:none|n/a|no further questions?)(?:\s*$|\s*[^\w\s]| needed)`)

func isNone(value string) bool { return saysNone().MatchString(value) }

// undecorate removes the Markdown around a value.
func undecorate(value string) string {
	value = strings.Trim(value, " \t\r*`")
	for _, closing := range []string{"**.", "`."} {
		value = strings.TrimSuffix(value, closing)
	}
	return value
}

var reasoningLabel = pattern(`(?i)^\**reasoning\**:\**\s*`)

// unlabelled drops the label with which our formats open. It is there because
// small models keep to a format only when it covers the whole reply.
func unlabelled(reply string) string {
	return cmp.Or(reasoningLabel().ReplaceAllString(reply, ""), reply)
}
