package text

import (
	"fmt"
	"strings"
)

// A Document is a file, some of its lines, or its part of a diff.
type Document struct {
	Path, Text string
	// First is the number of the first line, if Text is not the whole file.
	First int
	Diff  bool
}

// Tag names the kind of document.
func (d Document) Tag() string {
	switch {
	case d.Diff:
		return "diff"
	case d.Path == "":
		return "draft"
	}
	return "file"
}

// Lines says which lines the document holds, unless that is all of them.
func (d Document) Lines() string {
	if d.First == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d", d.First, d.First+strings.Count(strings.TrimSuffix(d.Text, "\n"), "\n"))
}
