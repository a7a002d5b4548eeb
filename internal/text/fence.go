package text

import "strings"

// A Fence follows Markdown's code fences through a text, a line at a time.
// It holds the run that opened the one it is in, and is empty outside.
type Fence string

// Next takes a line, and reports whether it opens or closes a fence.
func (f *Fence) Next(line string) bool {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return false
	}
	info := strings.TrimLeft(line, line[:1])
	switch {
	case *f == "" && !strings.Contains(info, "`"):
		*f = Fence(line[:len(line)-len(info)])
	case *f != "" && info == "" && strings.HasPrefix(line, string(*f)):
		*f = ""
	default:
		return false
	}
	return true
}

// Unfence returns what is inside the code fence that is the whole of text, with its last line break.
func Unfence(text string) (inside string, ok bool) {
	var fence Fence
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if !fence.Next(first) {
		return "", false
	}
	end := 0
	for line := range strings.Lines(rest) {
		if fence.Next(line) {
			return rest[:end], end+len(line) == len(rest)
		}
		end += len(line)
	}
	return "", false
}

// Unquote returns text without the pair of bold or code marks around all of it.
func Unquote(text string) (inside string, ok bool) {
	for _, mark := range []string{"```", "``", "`"} {
		if inside, ok := Between(text, mark, mark); ok {
			return inside, !strings.Contains(inside, mark)
		}
	}
	// As in Markdown, bold hugs its text. Beside a slash, ** is a glob's.
	inside, ok = Between(text, "**", "**")
	return inside, ok && !strings.Contains(inside, "**") && inside == strings.Trim(inside, " /*")
}

// Between returns what stands between an opening and a closing that are the ends of text.
func Between(text, opening, closing string) (string, bool) {
	inside, opens := strings.CutPrefix(text, opening)
	inside, closes := strings.CutSuffix(inside, closing)
	return inside, opens && closes && inside != ""
}
