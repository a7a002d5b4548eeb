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

// endsInValue reports whether a draft concludes with something that can be compared without a model.
func endsInValue(draft string) bool { return conclusionOf(draft).amongNumbers().kind != prose }

// compare reports whether two answers, each bare or worked, surely come to the
// same, or surely do not. Of prose, often neither is sure.
func compare(a, b string) (same, different bool) {
	pair := []answer{conclusionOf(a), conclusionOf(b)}
	harmonize(pair)
	return pair[0].equals(pair[1]), pair[0].differs(pair[1])
}

// Same reports whether two answers, each bare or worked, surely come to the same.
func Same(a, b string) bool {
	same, _ := compare(a, b)
	return same
}
