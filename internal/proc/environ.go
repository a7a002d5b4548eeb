// Package proc starts and ends child processes.
package proc

import (
	"slices"
	"strings"
)

// An Environ is a process's environment, as from [os.Environ].
type Environ []string

// Get returns the value of the first of the variables that is not blank.
func (e Environ) Get(names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(e.Exact(name)); value != "" {
			return value
		}
	}
	return ""
}

// Exact returns a variable's value with its outer space.
func (e Environ) Exact(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
