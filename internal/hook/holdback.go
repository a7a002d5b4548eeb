package hook

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// holdBack keeps from the agent the findings whose lines have changed since, and has the next review look at them again.
func (s *session) holdBack() {
	var current []waiting
	for _, w := range s.Waiting {
		if line := locate(w.Path, w.Lines, w.Line); line < 0 {
			s.Due = slices.Insert(s.Due, 0, w.From)
		} else {
			w.Line = line
			current = append(current, w)
		}
	}
	s.Waiting = current
}

// locate returns the number of the line at which a file now has some lines, the nearest to where they were, or -1.
func locate(path, lines string, was int) int {
	if strings.TrimSpace(lines) == "" {
		return was
	}
	content, _ := readSource(path)
	have, want := strings.Split(strings.ReplaceAll(content, "\r", ""), "\n"), strings.Split(lines, "\n")
	distance := func(line int) int { return max(line-was, was-line) }
	nearest := -1
	for i := 0; i+len(want) <= len(have); i++ {
		if slices.Equal(have[i:i+len(want)], want) && (nearest < 0 || distance(i+1) < distance(nearest)) {
			nearest = i + 1
		}
	}
	return nearest
}

// maxSourceBytes is the most that a review reads of one file.
const maxSourceBytes = 32 << 20

func readSource(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceBytes {
		return "", cmp.Or(err, errors.New("it is no source file"))
	}
	data, err := os.ReadFile(path)
	content, _ := text.Decode(path, data)
	return content, err
}
