package diff

import "strings"

// maxContext bounds the lines around a change. In a data file, git takes the whole file for one function.
const maxContext = 200

// WithoutFarContext returns a patch with only the lines that are near a changed one.
func WithoutFarContext(patch string) string {
	if strings.Count(patch, "\n ") <= maxContext {
		return patch
	}
	return Narrow(patch, maxContext, Row.Changed)
}

// Narrow returns a patch with only the rows that are within so many of a wanted one.
func Narrow(patch string, context int, wanted func(Row) bool) string {
	head, hunks := Hunks(patch)
	var out strings.Builder
	out.WriteString(head)
	for h := range hunks {
		for _, run := range h.near(context, wanted) {
			out.WriteString(run.String())
		}
	}
	return out.String()
}

func (h Hunk) near(context int, wanted func(Row) bool) (runs []Hunk) {
	recent := make([]Row, context+1)
	var first Row
	i, last := 0, 0 // The numbers of this row, and of the last that was wanted.
	for r := range h.Rows() {
		recent[i%len(recent)] = r
		if wanted(r) {
			if runs == nil || i-last > 2*context+1 {
				first, runs = recent[max(i-context, 0)%len(recent)], append(runs, Hunk{})
			}
			last = i
		}
		if runs != nil && i-last <= context {
			runs[len(runs)-1] = h.cut(first, r)
		}
		i++
	}
	return runs
}
