package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/text"
)

func (r *review) nothingToReview() Result {
	result := Result{Reflection: text.Paragraphs("Nothing was reviewed, so there is no verdict.", list("Left out:", describe(r.Work.Skipped, nil)))}
	if describe(r.Work.Skipped, isUnread) != nil {
		result.Warnings = []string{"some of what was left out is code, and still needs a review"}
	}
	return result
}

func isUnread(s material.Skip) bool { return s.Reviewable }

// conclude gives the verdict. It is "holds" only if there is no reason for doubt.
func (r *review) conclude(o outcome) Result {
	result := Result{Removed: o.removed, Warnings: o.warnings, Unreviewed: slices.Compact(o.unreviewed), Incomplete: len(o.unreviewed)+len(o.unchecked) > 0}
	var lines, unchecked []string
	confirmed := 0
	for _, f := range o.findings {
		if !r.bears(f) {
			result.Elsewhere = append(result.Elsewhere, f)
			continue
		}
		if result.Findings = append(result.Findings, f); f.Blocks() {
			confirmed++
		}
		lines = append(lines, text.Sentences(fmt.Sprintf("- %s, %s: %s (%s)", f.Severity, f.Status, text.OneLine(f.Title, 160), f.Where()), f.Sides))
	}
	unread := describe(r.Work.Skipped, isUnread)
	for _, file := range result.Unreviewed {
		unread = append(unread, file+": too few of its reviewers gave a readable reply")
	}
	for _, f := range o.unchecked {
		unchecked = append(unchecked, f.Where()+": "+text.OneLine(f.Title, 160))
	}

	doubts := r.doubts(o, result.Findings)
	summary := "The work holds: all of it was read, and no fault above low was found that stands."
	switch result.Verdict = finding.Holds; {
	case confirmed > 0:
		result.Verdict, summary = finding.Flawed, "The work is flawed: "+text.Plural(confirmed, "fault")+" above low stood up to a check."
		if doubts != "" {
			summary += " Besides, " + doubts + "."
		}
	case doubts != "":
		result.Verdict, summary = finding.Uncertain, "The verdict is uncertain: "+doubts+"."
	}
	result.Reflection = text.Paragraphs(
		text.Sentences(summary, r.account(o.removed), prompt.Credit(o.reviews)), strings.Join(lines, "\n"), list("Not reviewed:", unread), list("Not checked:", unchecked),
		list("Not read, since no one wrote them:", describe(r.Work.Skipped, material.Skip.Generated)))
	return result
}

// doubts returns all that bars "holds", other than a confirmed fault.
func (r *review) doubts(o outcome, findings []finding.Finding) string {
	var doubts []string
	add := func(n int, what string) {
		if n > 0 {
			doubts = append(doubts, text.Plural(n, "finding")+" "+what)
		}
	}
	open, dropped := 0, map[string]int{}
	for _, f := range findings {
		if f.Serious() && !f.Blocks() {
			open++
		}
	}
	for _, gone := range o.removed {
		if gone.Serious() {
			dropped[gone.Cause]++
		}
	}
	add(open, "could be neither confirmed nor refuted")
	add(dropped[Unplaced], "could not be placed")
	add(dropped[Surplus], "found no room")
	if doubts = append(doubts, o.doubts...); o.unreviewed != nil {
		doubts = append(doubts, "too few of the reviewers gave a readable reply")
	}
	if slices.ContainsFunc(r.Work.Skipped, isUnread) {
		doubts = append(doubts, "some of the work went unread")
	}
	return strings.Join(doubts, "; ")
}

// account says who was asked, and what was decided against a finding.
func (r *review) account(removed []Removal) string {
	sentences := []string{"1 reviewer was asked."}
	if r.Reviewers > 1 {
		sentences[0] = fmt.Sprintf("%d reviewers were asked, blind to each other.", r.Reviewers)
	}
	count := map[string]int{}
	for _, gone := range removed {
		count[gone.Cause]++
	}
	for _, c := range [][2]string{{finding.Refuted, "%s fell when checked."}, {finding.Fixed, "Now fixed: %s."}, {finding.Dismissed, "Held back as dismissed: %s."}} {
		if n := count[c[0]]; n > 0 {
			sentences = append(sentences, fmt.Sprintf(c[1], text.Plural(n, "finding")))
		}
	}
	return text.Sentences(sentences...)
}

// describe returns a line for each path that was left out, or for each of one kind.
func describe(skipped []material.Skip, is func(material.Skip) bool) (lines []string) {
	for _, s := range skipped {
		if is == nil || is(s) {
			lines = append(lines, s.Path+": "+s.Reason)
		}
	}
	return lines
}

func list(heading string, lines []string) string {
	const most = 10
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	if len(lines) == 0 {
		return ""
	}
	return heading + "\n- " + strings.Join(lines, "\n- ")
}
