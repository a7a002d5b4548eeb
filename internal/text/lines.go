package text

import (
	"cmp"
	"iter"
	"strings"
)

// Lines returns the lines from first to last, counting from 1.
func Lines(text string, first, last int) string {
	start, end, number := 0, 0, 0
	for line := range strings.Lines(text) {
		if number++; number > last {
			break
		}
		if end += len(line); number < first {
			start = end
		}
	}
	return text[start:end]
}

// Runs cuts a text into runs of whole lines, of at most size bytes. A longer line has a run of its own.
func Runs(text string, size int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			run := rest
			if len(rest) > size {
				run = cmp.Or(rest[:strings.LastIndexByte(rest[:size], '\n')+1], strings.SplitAfterN(rest, "\n", 2)[0])
			}
			if !yield(run) {
				return
			}
			rest = rest[len(run):]
		}
	}
}
