package transcript

import (
	"strings"
)

// editStep returns the step that put one text in the place of another. Both are empty if they are not known.
func editStep(path, before, after string) Step {
	return Step{Act: Edited, Text: path, Before: before, After: after}
}

// diffStep returns the step that applied a diff to one file.
func diffStep(path, diff string) Step {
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
func patchSteps(patch string) (steps []Step) {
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
