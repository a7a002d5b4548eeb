package hook

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/text"
)

// tell returns the report of as many of the waiting findings as there is room for, and counts them as told.
func (t *turn) tell(all *state, s *session, room int) (message string) {
	s.holdBack()
	slices.SortStableFunc(s.Waiting, func(a, b waiting) int { return a.Compare(b.Finding) })
	n := 0
	for ; n < len(s.Waiting); n++ {
		longer := t.report(s.Waiting[:n+1])
		if len(longer) > room && n > 0 {
			break
		}
		message = longer
	}
	for _, w := range s.Waiting[:n] {
		all.Told[key(w.Finding)] = &told{ID: w.ID, Path: w.Path, Lines: w.Lines, Session: t.event.sessionKey(), At: time.Now()}
		if t.event.IsPrompt() && !w.Shown {
			s.notify("a review found a fault, and the agent is told with this prompt: " + t.describe(w.Finding))
		}
	}
	s.Waiting = s.Waiting[n:]
	return message
}

// noteLeft tells the user of the findings for which the agent is not sent back.
func (t *turn) noteLeft(s *session) {
	for i, w := range s.Waiting {
		if !w.Shown {
			s.Waiting[i].Shown = true
			s.notify("a review found a fault, and the agent will be told with your next prompt: " + t.describe(w.Finding))
		}
	}
}

//go:embed report.md
var reportText string

var reportTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report.md").Funcs(template.FuncMap{
		"quote": quoted, "clip": func(limit int, s string) string { return text.Clip(s, limit) }, "last": last, "plural": text.Plural,
	}).Parse(reportText))
})

// report is what the agent is told of some findings.
func (t *turn) report(findings []waiting) string {
	var out strings.Builder
	// The template is ours, and tested with all that it is given.
	_ = reportTemplate().Execute(&out, map[string]any{
		"Signature": transcript.Signature, "Findings": findings, "Dismiss": t.findingsCommand("dismiss", "ID") + ` "REASON"`,
		"HasIDs": slices.ContainsFunc(findings, func(w waiting) bool { return w.ID != "" }),
	})
	return strings.TrimSpace(out.String())
}

// quoted marks each line of a text as someone else's words.
func quoted(s string) string {
	s = strings.NewReplacer("\u2028", "\n", "\u2029", "\n").Replace(report.Printable(s))
	return "> " + strings.ReplaceAll(strings.TrimRight(s, "\n"), "\n", "\n> ")
}

// last returns the end of a text.
func last(limit int, s string) string { return strings.ToValidUTF8(s[max(len(s)-limit, 0):], "") }

// describe names a finding to the user.
func (t *turn) describe(f finding.Finding) string {
	s := fmt.Sprintf("%s: %s", f.Where(), text.OneLine(f.Title, 200))
	if f.ID != "" {
		s += " (" + t.findingsCommand("show", f.ID) + ")"
	}
	return s
}

// maxNames bounds the files that a notice names.
const maxNames = 8
