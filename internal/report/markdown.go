package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/text"
)

// Markdown returns a review for a pull request or a job summary, with the verdict first.
func Markdown(r *mirror.Result) string {
	r = masked(r)
	title := cmp.Or(string(r.Verdict), "no verdict")
	if r.Metadata.Incomplete {
		title += ", and incomplete"
	}
	blocks := []string{"## Review: " + title, words(summary(r)), progress(r)}
	for _, s := range standing(r) {
		blocks = append(blocks, "### "+cmp.Or(s.heading, "Findings"))
		for _, f := range s.items {
			blocks = append(blocks, findingBlocks(f)...)
		}
	}
	for _, s := range closed(r) {
		blocks = append(blocks, bullets(s.heading, s.items, func(c finding.Closed) string {
			return text.Sentences(words(c.Title), fmt.Sprintf("(%s, id %s).", span(cmp.Or(c.File, "answer")), span(c.ID)), words(c.Reason))
		}))
	}
	blocks = append(blocks, bullets("Not reviewed", unreviewed(r), words), bullets("Left out", leftOut(r), words), bullets("Warnings", r.Metadata.Warnings, words))
	return text.Paragraphs(blocks...) + "\n"
}

// FailedMarkdown returns what stands in a review's place.
func FailedMarkdown(err error) string {
	return "## Review: failed\n\nNothing was reviewed.\n\n" + prose(maskedError(err)) + "\n"
}

func findingBlocks(f finding.Finding) []string {
	code := func(language, s string) string { return strings.TrimSuffix(fenced(language, s), "\n") }
	blocks := []string{
		fmt.Sprintf("#### %s: %s", f.Severity, words(f.Title)), span(f.Where()), code("", f.Quote), prose(f.Detail), list(notes(f), words),
	}
	if f.Shown() {
		blocks = append(blocks, code("sh", f.Reproduction.Script), code("", tail(f.Reproduction.Output)))
	}
	return blocks
}

// bullets returns a list under its heading, or nothing if it is empty.
func bullets[T any](heading string, items []T, line func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	return "### " + heading + "\n\n" + list(items, line)
}

func list[T any](items []T, line func(T) string) string {
	const most = 50 // GitHub takes 65,536 characters for a comment.
	var lines []string
	for _, item := range items[:min(len(items), most)] {
		lines = append(lines, "- "+line(item))
	}
	if len(items) > most {
		lines = append(lines, fmt.Sprintf("- and %d more", len(items)-most))
	}
	return strings.Join(lines, "\n")
}
