package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
)

// Review writes what stands, then what has gone and what went unread, and the verdict last, where the eye lands.
func (p Printer) Review(r *mirror.Result) error {
	if _, err := io.WriteString(p.Stdout, p.standing(r)+p.gone(r)+p.ending(r)); err != nil {
		return err
	}
	p.Metadata(r.Metadata)
	return nil
}

func (p Printer) standing(r *mirror.Result) string {
	var out strings.Builder
	for _, s := range standing(r) {
		if s.heading != "" {
			fmt.Fprintf(&out, "%s\n\n", p.paint(bold, s.heading+":"))
		}
		for _, f := range s.items {
			if out.WriteString(p.finding(f)); f.Shown() {
				out.WriteString(block("script:", f.Reproduction.Script) + block("end of its output:", tail(f.Reproduction.Output)))
			}
			out.WriteString("\n")
		}
	}
	return out.String()
}

// gone returns each finding that left by a decision, with its reason.
func (p Printer) gone(r *mirror.Result) string {
	var out strings.Builder
	for _, s := range closed(r) {
		fmt.Fprintln(&out, p.paint(bold, s.heading+":"))
		for _, c := range s.items {
			fmt.Fprintf(&out, "- %s\n%s", inline(fmt.Sprintf("%s: %s (id %s)", cmp.Or(c.File, "answer"), c.Title, c.ID)), Indent(c.Reason))
		}
		out.WriteString("\n")
	}
	for _, refuted := range r.Steps {
		if !slices.ContainsFunc(r.Closed, func(c finding.Closed) bool { return strings.Contains(refuted.Question, c.Title+" ("+c.File+":") }) {
			fmt.Fprintf(&out, "%s\n%s\n", p.paint(dim, refuted.Question), Indent(refuted.Answer))
		}
	}
	return out.String()
}

func (p Printer) ending(r *mirror.Result) string {
	if r.Verdict == "" {
		return Printable(r.Reflection) + "\n"
	}
	var out strings.Builder
	if files := unreviewed(r); files != nil {
		fmt.Fprintln(&out, p.paint(yellow, "Not reviewed:"))
		for _, file := range files {
			fmt.Fprintln(&out, "-", inline(file))
		}
		out.WriteString("\n")
	}
	fmt.Fprintln(&out, Printable(summary(r)))
	if counts := progress(r); counts != "" {
		fmt.Fprintln(&out, counts)
	}
	if hasIDs(r) {
		fmt.Fprintln(&out, p.paint(dim, "To dismiss one that is wrong or meant: "+dismissal))
	}
	fmt.Fprintln(&out, "verdict:", p.paint(colours[string(r.Verdict)], string(r.Verdict)))
	return out.String()
}
