package eval

import (
	"iter"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/mirror"
)

const (
	// reach is how many lines from a change a finding may land.
	reach = 3
	// maxLines bounds a program, since comparing two takes the product of their lengths.
	maxLines = 3000
)

// purpose is all that a reviewer is told. It is the same before a fix and after.
const purpose = "The code is meant to do what its names and comments say."

// An edit is a line that two texts share (' '), or that only the first ('-') or the second ('+') has.
// a and b count each text's lines up to and with it.
type edit struct {
	sign byte
	a, b int
}

// edits returns the shortest way from one text to another.
func edits(a, b []string) iter.Seq[edit] {
	// common[i][j] is the length of the longest common subsequence of a[i:] and b[j:].
	common := make([][]int16, len(a)+1)
	for i := len(a); i >= 0; i-- {
		common[i] = make([]int16, len(b)+1)
		for j := len(b) - 1; j >= 0 && i < len(a); j-- {
			if common[i][j] = max(common[i+1][j], common[i][j+1]); a[i] == b[j] {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	return func(yield func(edit) bool) {
		for e := (edit{}); e.a < len(a) || e.b < len(b); {
			switch i, j := e.a, e.b; {
			case i < len(a) && j < len(b) && a[i] == b[j]:
				e = edit{' ', i + 1, j + 1}
			case j == len(b) || i < len(a) && common[i+1][j] >= common[i][j+1]:
				e = edit{'-', i + 1, j}
			default:
				e = edit{'+', i, j + 1}
			}
			if !yield(e) {
				return
			}
		}
	}
}

// twins returns a program with its bug and without it, and how many lines differ.
func twins(buggy, fixed string) (cases []knownCase, changed int) {
	before := knownCase{request: mirror.Request{Question: purpose, Answer: buggy}, faulty: true, near: map[int]bool{}}
	after := knownCase{request: mirror.Request{Question: purpose, Answer: fixed}, near: map[int]bool{}}
	for e := range edits(linesOf(buggy), linesOf(fixed)) {
		// Where one side has a line, the other has the gap between two.
		switch e.sign {
		case ' ':
			continue
		case '-':
			before.mark(e.a-reach, e.a+reach)
			after.mark(e.b+1-reach, e.b+reach)
		case '+':
			before.mark(e.a+1-reach, e.a+reach)
			after.mark(e.b-reach, e.b+reach)
		}
		changed++
	}
	return []knownCase{before, after}, changed
}

func (c *knownCase) mark(first, last int) {
	for line := first; line <= last; line++ {
		c.near[line] = true
	}
}

// linesOf leaves out the space at the end of each line, which is no part of a fix.
func linesOf(text string) []string {
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r\n")
	}
	return lines
}

func tooLong(programs ...string) bool {
	return slices.ContainsFunc(programs, func(text string) bool { return strings.Count(text, "\n") > maxLines })
}
