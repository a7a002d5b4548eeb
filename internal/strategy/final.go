package strategy

import "strings"

// statedAnswer matches the ways in which a last line gives the answer without our marker.
var statedAnswer = pattern(`(?i)(?:^\W*(?:a|answer)\**:|^####|^<answer>|\bthe answer is\b:?)(.*?)(?:</answer>)?$`)

// finalOf returns the answer that a worked solution states.
func finalOf(solution, shown string) (string, bool) {
	if mark, ok := finalMarker.read(solution, shown); ok {
		return mark.value, true
	}
	solution = strings.TrimRight(solution, "` \t\r\n")
	last := strings.TrimSpace(solution[strings.LastIndexByte(solution, '\n')+1:])
	if strings.Contains(shown, last) {
		return "", false
	}
	if m := statedAnswer().FindStringSubmatch(last); m != nil {
		value := withoutStrayTag(undecorate(m[1]))
		return value, value != ""
	}
	return boxed().FindString(last), boxed().MatchString(last)
}

// conclusionOf returns the answer that a draft states, or else the whole draft.
func conclusionOf(draft string) answer {
	if final, ok := finalOf(draft, ""); ok {
		return parseAnswer(final)
	}
	return parseAnswer(draft)
}

// isValue reports whether an answer can be compared without a model.
func (a answer) isValue() bool { return a.amongNumbers().kind != prose }

// compare reports whether two answers surely come to the same, or surely do
// not. Of prose, often neither is sure.
func compare(a, b answer) (same, different bool) {
	pair := []answer{a, b}
	harmonize(pair)
	return pair[0].equals(pair[1]), pair[0].differs(pair[1])
}

// Same reports whether two answers, each bare or worked, surely come to the same.
func Same(a, b string) bool {
	same, _ := compare(conclusionOf(a), conclusionOf(b))
	return same
}
