package hook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// An audit is shown the last maxRecord bytes of a turn, with at most maxOutput of each command's output.
const maxRecord, maxOutput = 100_000, 8_000

// Work is what a turn did, for a model to check.
type Work struct {
	// Task is the user's message that began it.
	Task string
	// Record has its commands with their output, and its edits, in order. It is empty if no command was run.
	Record string
	// Files are those of the project that it edited, other than prose.
	Files []string
}

// Work gathers what was done since the user's last message.
func (t *Turn) Work() (w Work, err error) {
	var entries []string
	size, commands := 0, 0
	for s, err := range t.backward() {
		if err != nil {
			return Work{}, err
		}
		if s.act == asked {
			w.Task = text.Clip(s.text, maxOutput)
			break
		}
		if s.act == ran {
			commands++
		}
		entry := t.describe(s)
		if size += len(entry); entry != "" && size <= maxRecord {
			entries = append(entries, entry)
		}
		for _, path := range s.written() {
			if path = t.absolute(path); t.inProject(path) != "" && !isProse(path) && !slices.Contains(w.Files, path) {
				w.Files = append(w.Files, path)
			}
		}
	}
	if size > maxRecord {
		entries = append(entries, "[earlier steps are left out]")
	}
	if slices.Reverse(entries); commands > 0 {
		w.Record = strings.Join(entries, "\n\n")
	}
	slices.Sort(w.Files)
	return w, nil
}

func (t *Turn) describe(s step) string {
	switch s.act {
	case ran:
		status := "[no exit status was recorded]"
		if s.exited {
			status = fmt.Sprintf("[exit status %d]", s.status)
		}
		return "$ " + text.Clip(s.text, maxOutput) + "\n" + text.Clip(s.output, maxOutput) + "\n" + status
	case edited:
		return "[edited " + cmp.Or(t.inProject(s.text), s.text) + "]"
	case unknown:
		return "[a step that is not shown, which may have run or changed anything]"
	}
	return ""
}
