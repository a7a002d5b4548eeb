package reply

import (
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// Final ends a sample or a correction with its answer.
var Final = &Marker{
	label:     "FINAL",
	spellings: `final(?:[ _]answer)?`,
	asks:      "<the answer alone, in a code fence if it has several lines>",
	block:     true,
}

var (
	// statedAnswer matches the ways in which a last line gives the answer without our marker.
	statedAnswer = text.Pattern(`(?i)(?:^\W*(?:a|answer)\**:\**|^####|^<answer>|\bthe answer is\b:?)(.*?)(?:</answer>)?$`)
	// concluded is the part of those that no line of code or documentation would match.
	concluded = text.Pattern(`^\**(?:A|Answer)\**:|^#### \W?\d|^<answer>|(?:^|\. )(?:T|(?:So|Thus|Therefore|Hence),? t)he answer is\b`)
	boxed     = text.Pattern(`\\boxed\{(?:[^{}]|\{[^{}]*\})*\}`)
)

// ReadFinal returns the answer that a worked solution states.
func ReadFinal(reply string, shown *Material) (string, bool) {
	if marks := scan(reply, Final); len(marks) > 0 {
		return Final.read(marks, shown)
	}
	last := lastLine(reply)
	value := stated(last)
	for _, text := range shown.texts {
		if value != "" && strings.Contains(text, last) {
			return "", false
		}
	}
	return value, value != ""
}

var noCorrection = text.Pattern(`(?i)^\W?(?:none|n/a)\W{0,2}$`)

// ReadCorrection returns the answer that a judge puts in the draft's place.
// "None" means that it has none, unless that is what solving the problem gave.
func ReadCorrection(reply, solution string, shown *Material) (string, bool) {
	value, ok := Final.read(scan(reply, Final), shown)
	return value, ok && (value == solution || !noCorrection().MatchString(value))
}

// Conclusion returns the answer that a worked draft ends in, or else the whole
// draft. No one asked the draft for a format, so it takes a plain statement.
func Conclusion(draft string) string {
	if marks := scan(draft, Final); len(marks) > 0 {
		if k := marks[len(marks)-1]; k.closing && k.value != "" && concludes().MatchString(draft[k.start:k.end]) {
			return k.value
		}
	}
	last := lastLine(draft)
	if value := stated(last); value != "" && (concluded().MatchString(last) || len(boxed().FindAllString(last, 2)) == 1) {
		return value
	}
	return draft
}

var concludes = text.Pattern(`^[ *]*(?:FINAL\**:[^=\n]*\n?$|FINAL\**:\s*\n|(?i:(?:the |#+ )?final answer\b))`)

func lastLine(text string) string {
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), "\n```"))
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

func stated(line string) string {
	if m := statedAnswer().FindStringSubmatch(line); m != nil {
		return unwrap(strings.TrimSpace(m[1]))
	}
	if boxes := boxed().FindAllString(line, 2); len(boxes) < 2 {
		return strings.Join(boxes, "")
	}
	return line // The answer has several parts.
}

// CannotTell is the answer of a sample that was not shown enough to give one.
const CannotTell = "cannot tell"

var cannotTell = text.Pattern(`(?i)^\W*(?:I )?(?:cannot|can't|can’t|can not) tell(?:\W*$|\s*[^\w\s]| (?:from|without|because)\b)`)

// IsCannotTell reports whether a final answer is [CannotTell].
func IsCannotTell(final string) bool { return cannotTell().MatchString(final) }
