package text

import (
	"regexp"
	"sync"
)

// Pattern compiles an expression on its first use, to spare start-up.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
