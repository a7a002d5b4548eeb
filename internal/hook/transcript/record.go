package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// An audit is shown the last maxRecord bytes of a turn, with at most maxOutput of each command's output.
const maxRecord, maxOutput = 100_000, 8_000

// Record returns the turn's commands with their output, and its edits, in order, for a model to read.
// It is empty if no command was run.
func (t *Turn) Record() (string, error) {
	steps, err := t.sinceRequest()
	if err != nil || !slices.ContainsFunc(steps, func(s Step) bool { return s.Act == Ran }) {
		return "", err
	}
	var entries []string
	size := 0
	for _, s := range steps {
		entry := t.describe(s)
		if size += len(entry); size > maxRecord {
			entries = append(entries, "[earlier steps are left out]")
			break
		}
		if entry != "" {
			entries = append(entries, entry)
		}
	}
	slices.Reverse(entries)
	return strings.Join(entries, "\n\n"), nil
}

func (t *Turn) describe(s Step) string {
	switch s.Act {
	case Ran:
		status := "[no exit status was recorded]"
		if s.Exited {
			status = fmt.Sprintf("[exit status %d]", s.Status)
		}
		return "$ " + text.Clip(s.Text, maxOutput) + "\n" + text.Clip(s.Output, maxOutput) + "\n" + status
	case Edited:
		return "[edited " + cmp.Or(t.InProject(s.Text), s.Text) + "]"
	case Unknown:
		return "[a step that is not shown, which may have run or changed anything]"
	}
	return ""
}
