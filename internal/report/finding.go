package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
)

// Finding writes one finding whole: with its state, the reason that it was closed, its script and that script's output.
func (p Printer) Finding(f finding.Finding) error {
	out := p.finding(f)
	if run := f.Reproduction; run != nil {
		out += block("script:", run.Script) + block("output:", run.Output)
	}
	_, err := io.WriteString(p.Stdout, out)
	return err
}

// finding returns a finding under its file:line, less its script.
func (p Printer) finding(f finding.Finding) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s: %s\n", p.paint(bold, f.Where()), p.paint(colours[f.Severity], f.Severity), p.paint(bold, f.Title))
	for i, line := range strings.Split(f.Quote, "\n") {
		fmt.Fprintf(&out, "%s %s\n", p.paint(dim, fmt.Sprintf("%6d |", f.Line+i)), Printable(line))
	}
	out.WriteString(Indent(f.Detail))
	for _, note := range notes(f) {
		fmt.Fprintln(&out, p.paint(dim, "  "+note))
	}
	return out.String()
}

// notes returns what is known of a finding besides its text, a line each.
func notes(f finding.Finding) []string {
	lines := []string{f.Agreement()}
	if f.InChange != nil && !*f.InChange {
		lines = append(lines, "outside the change: it quotes no changed line")
	}
	if f.ID != "" {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("id %s, %s: %s", f.ID, f.State, f.Reason), ": "))
	}
	if f.Reproduction != nil {
		lines = append(lines, proof(f))
	}
	return lines
}

// proof says what a finding's script showed.
func proof(f finding.Finding) string {
	switch run := f.Reproduction; {
	case f.Proved():
		return "proved: its script sees the fault after the change, and not before it"
	case f.Shown() && run.Before == finding.Fails:
		return "shown to happen: its script sees the fault, before the change too"
	case f.Shown():
		return "shown to happen: its script sees the fault"
	case run.After == finding.Passes:
		return "not reproduced: its script ran, and saw the right behaviour"
	}
	return "not reproduced: its script could not tell"
}

// block returns lines that must not be broken under their label, or nothing if there are none.
func block(label, text string) string {
	if text = strings.TrimRight(Printable(text), "\n"); text == "" {
		return ""
	}
	return "  " + label + "\n    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n"
}

// tail returns the last lines of a script's output, where it says what it saw.
func tail(output string) string {
	const most = 10
	lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
	return strings.Join(lines[max(len(lines)-most, 0):], "\n")
}
