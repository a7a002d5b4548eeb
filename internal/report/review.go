package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
)

const (
	bold   = "1"
	dim    = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

var colours = map[string]string{
	finding.High: red, finding.Medium: yellow, finding.Low: dim,
	string(finding.Flawed): red, string(finding.Uncertain): yellow, string(finding.Holds): green,
}

// paint returns text in a colour, if there is to be any.
func (p Printer) paint(colour, text string) string {
	if text = Printable(text); !p.Colour {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// Review writes each finding under its file:line, and the verdict last, where the eye lands.
func (p Printer) Review(r *mirror.Result) error {
	var out strings.Builder
	for _, f := range r.Findings {
		fmt.Fprintf(&out, "%s: %s: %s\n", p.paint(bold, f.Where()), p.paint(colours[f.Severity], f.Severity), p.paint(bold, f.Title))
		for i, line := range strings.Split(f.Quote, "\n") {
			fmt.Fprintf(&out, "%s %s\n", p.paint(dim, fmt.Sprintf("%6d |", f.Line+i)), Printable(line))
		}
		fmt.Fprintf(&out, "%s%s\n\n", Indent(f.Detail), p.paint(dim, "  "+f.Agreement()))
	}
	for _, refuted := range r.Steps {
		fmt.Fprintf(&out, "%s\n%s\n", p.paint(dim, refuted.Question), Indent(refuted.Answer))
	}
	summary := r.Reflection
	if r.Verdict != "" { // The rest of it lists the findings again.
		summary, _, _ = strings.Cut(summary, "\n")
	}
	fmt.Fprintln(&out, Printable(summary))
	if r.Verdict != "" {
		fmt.Fprintln(&out, "verdict:", p.paint(colours[string(r.Verdict)], string(r.Verdict)))
	}
	if _, err := io.WriteString(p.Stdout, out.String()); err != nil {
		return err
	}
	p.Metadata(r.Metadata)
	return nil
}

// Indent sets a text in, and breaks its long lines at spaces.
func Indent(text string) string {
	const width = 100
	var out strings.Builder
	for line := range strings.Lines(Printable(text)) {
		for line = strings.TrimRight(line, "\n"); len(line) > width; {
			space := strings.LastIndexByte(line[:width], ' ')
			if space <= 0 {
				break
			}
			out.WriteString("  " + line[:space] + "\n")
			line = line[space+1:]
		}
		out.WriteString("  " + line + "\n")
	}
	return out.String()
}
