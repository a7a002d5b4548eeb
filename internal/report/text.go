// Package report writes a result as text, Markdown or SARIF, and says what exit status it earns.
package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/mirror"
)

// A Printer writes results as text.
type Printer struct {
	Stdout, Stderr io.Writer
	Colour         bool
}

// Result writes the findings to stdout, and how they came about to stderr.
func (p Printer) Result(r *mirror.Result) error {
	var fields strings.Builder
	if len(r.Findings)+len(r.Closed) > 0 {
		return p.Review(r)
	}
	if r.Verdict != "" {
		fmt.Fprintf(&fields, "\nverdict: %s", r.Verdict)
	}
	if r.Confidence != nil {
		fmt.Fprintf(&fields, "\nconfidence: %.2f", *r.Confidence)
	}
	if r.RevisedAnswer != "" {
		gap := " "
		if strings.Contains(r.RevisedAnswer, "\n") { // So that its first line lines up with the rest.
			gap = "\n"
		}
		fmt.Fprintf(&fields, "\nrevised answer:%s%s", gap, r.RevisedAnswer)
	}
	text := strings.TrimRight(r.Reflection+"\n"+fields.String(), "\n")
	if _, err := io.WriteString(p.Stdout, Printable(text)+"\n"); err != nil {
		return err
	}
	p.Metadata(r.Metadata)
	return nil
}

// Metadata writes what was skipped, the warnings and the cost.
func (p Printer) Metadata(m mirror.Metadata) {
	for _, s := range m.Skipped {
		fmt.Fprintf(p.Stderr, "skipped: %s: %s\n", inline(s.Path), inline(s.Reason))
	}
	for _, warning := range m.Warnings {
		fmt.Fprintln(p.Stderr, "warning:", inline(warning))
	}
	if m.ThreadID != "" {
		fmt.Fprintln(p.Stderr, "thread:", m.ThreadID)
	}
	p.Cost(m)
}

// Cost writes the line with which a command ends.
func (p Printer) Cost(m mirror.Metadata) {
	if m.ModelCalls == 0 {
		return
	}
	var models []string
	for _, s := range m.Models {
		models = append(models, fmt.Sprintf("%s (%s)", inline(s.Model), s.Source))
	}
	about, cached := "", ""
	if m.TokensEstimated || m.InputEstimated {
		about = "about "
	}
	if m.CachedTokens > 0 {
		cached = fmt.Sprintf(" (%d cached)", m.CachedTokens)
	}
	fmt.Fprintf(p.Stderr, "%s, calls: %d, tokens: %s%d in%s and %d out, time: %s\n", strings.Join(models, ", "),
		m.ModelCalls, about, m.InputTokens, cached, m.TokensUsed, time.Duration(m.ReflectionTimeMS)*time.Millisecond)
}
