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
