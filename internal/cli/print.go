package cli

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/toby/mirror-mcp/internal/mirror"
)

// printResult writes the findings to stdout, and how they came about to stderr.
func printResult(p *Process, r *mirror.Result) error {
	var fields strings.Builder
	if r.Verdict != "" {
		fmt.Fprintf(&fields, "\nverdict: %s", r.Verdict)
	}
	if r.Confidence != nil {
		fmt.Fprintf(&fields, "\nconfidence: %.2f", *r.Confidence)
	}
	if r.RevisedAnswer != "" {
		fmt.Fprintf(&fields, "\nrevised answer: %s", r.RevisedAnswer)
	}
	text := strings.TrimSpace(r.Reflection + "\n" + fields.String())
	if _, err := io.WriteString(p.Stdout, printable(text)+"\n"); err != nil {
		return err
	}

	m := r.Metadata
	for _, warning := range m.Warnings {
		fmt.Fprintln(p.Stderr, "warning:", printable(warning))
	}
	if m.ModelCalls > 0 {
		about := ""
		if m.TokensEstimated {
			about = "about "
		}
		fmt.Fprintf(p.Stderr, "%s (%s), calls: %d, tokens: %s%d, time: %s\n",
			printable(m.Model), m.Source, m.ModelCalls, about, m.TokensUsed, time.Duration(m.ReflectionTimeMS)*time.Millisecond)
	}
	if m.ThreadID != "" {
		fmt.Fprintln(p.Stderr, "thread:", m.ThreadID)
	}
	return nil
}

// printable drops the control characters with which a model's text could drive a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
