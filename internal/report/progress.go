package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
)

// This file holds what a review says in each of its formats.

// A section is some of a review's items under their heading.
type section[T any] struct {
	heading string
	items   []T
}

// sections shares items out under their headings, in the order given.
func sections[T any](items []T, headingOf func(T) string, order ...string) (all []section[T]) {
	for _, heading := range order {
		if under := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return headingOf(item) != heading }); len(under) > 0 {
			all = append(all, section[T]{heading, under})
		}
	}
	return all
}

// standing returns the findings, the proved first. With no history and no proof, their one section has no heading.
func standing(r *mirror.Result) []section[finding.Finding] {
	const proved, shown, fresh, open = "Proved by running", "Shown to happen", "New", "Still there"
	rest := ""
	if slices.ContainsFunc(r.Findings, finding.Finding.Shown) {
		rest = "Not proved"
	}
	return sections(r.Findings, func(f finding.Finding) string {
		switch {
		case f.Proved():
			return proved
		case f.Shown():
			return shown
		case f.State == finding.New:
			return fresh
		case f.State == finding.Open:
			return open
		}
		return rest
	}, proved, shown, fresh, open, rest)
}

// closed returns what the review closed or held back.
func closed(r *mirror.Result) []section[finding.Closed] {
	headings := map[string]string{finding.Fixed: "Fixed", finding.Refuted: "Refuted on a second look", finding.Dismissed: "Held back as dismissed"}
	return sections(r.Closed, func(c finding.Closed) string { return headings[c.State] },
		headings[finding.Fixed], headings[finding.Refuted], headings[finding.Dismissed])
}

// unreviewed returns a line for each file that needed a review, and got none.
func unreviewed(r *mirror.Result) (lines []string) {
	for _, s := range r.Metadata.Skipped {
		if s.Reviewable {
			lines = append(lines, s.Path+": "+s.Reason)
		}
	}
	for _, file := range r.Unreviewed {
		lines = append(lines, file+": too few of its reviewers gave a readable reply")
	}
	return lines
}

// leftOut returns a line for each file that was skipped, and needed no review.
func leftOut(r *mirror.Result) (lines []string) {
	for _, s := range r.Metadata.Skipped {
		if !s.Reviewable {
			lines = append(lines, s.Path+": "+s.Reason)
		}
	}
	return lines
}

// summary returns the reflection, less the lists that follow its first line.
func summary(r *mirror.Result) string {
	first, _, _ := strings.Cut(r.Reflection, "\n")
	return first
}

// progress counts the findings by their state. It is empty with no history.
func progress(r *mirror.Result) string {
	const elsewhere = "elsewhere"
	count := map[string]int{elsewhere: len(r.Elsewhere)}
	for _, f := range r.Findings {
		count[f.State]++
	}
	for _, c := range r.Closed {
		count[c.State]++
	}
	var counts []string
	for _, c := range [][2]string{
		{finding.New, "new"}, {finding.Open, "still there"}, {finding.Fixed, "fixed"}, {finding.Refuted, "refuted"},
		{finding.Dismissed, "held back as dismissed"}, {elsewhere, "open in other files"},
	} {
		if n := count[c[0]]; n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", c[1]))
		}
	}
	if counts == nil {
		return ""
	}
	return "Findings: " + strings.Join(counts, ", ") + "."
}

// dismissal is the command that sets a finding aside.
const dismissal = "mirror-mcp findings dismiss ID REASON"

func hasIDs(r *mirror.Result) bool {
	return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.ID != "" })
}
