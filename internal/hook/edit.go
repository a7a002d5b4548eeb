package hook

import (
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// editStep returns the step that put one text in the place of another. Both are empty if they are not known.
func editStep(path, before, after string) step {
	return step{act: edited, text: path, before: before, after: after}
}

// diffStep returns the step that applied a diff to one file.
func diffStep(path, diff string) step {
	var before, after strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] == ' ' || line[0] == '-' {
			before.WriteString(line[1:])
		}
		if line[0] == ' ' || line[0] == '+' {
			after.WriteString(line[1:])
		}
	}
	return editStep(path, before.String(), after.String())
}

// patchSteps returns a step for each file that an input of the tool apply_patch writes.
func patchSteps(patch string) (steps []step) {
	for section := range strings.SplitSeq(patch, "\n*** ") {
		header, diff, _ := strings.Cut(section, "\n")
		switch verb, path, _ := strings.Cut(strings.TrimSpace(header), " File: "); verb {
		case "Add":
			steps = append(steps, editStep(path, "", ""))
		case "Update":
			steps = append(steps, diffStep(path, diff))
		}
	}
	return steps
}

var (
	comment = text.Pattern(`(?m)(?:^|\s)(?://|#\s|/\*).*|^\s*\*(?:[ /].*)?$`)
	layout  = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", ",", "", ";", "", "'", `"`)
)

// cosmetic reports whether an edit seems to change only comments and what a formatter would.
// Agents make these to please a linter, and rightly do not run the tests again.
func (s step) cosmetic() bool {
	bare := func(code string) string { return layout.Replace(comment().ReplaceAllString(code, "")) }
	return s.before != "" && bare(s.before) == bare(s.after)
}
