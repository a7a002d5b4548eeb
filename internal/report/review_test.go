package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestAReviewReadsAsAProgressReport(t *testing.T) {
	testenv.Golden(t, "testdata/review.txt", []byte(printed(t, func(p report.Printer) error { return p.Review(secondReview()) })))
}

func TestOneFindingIsPrintedWhole(t *testing.T) {
	f := secondReview().Findings[2]
	f.State, f.Reason = finding.Dismissed, "It is a fraction here."
	testenv.Golden(t, "testdata/finding.txt", []byte(printed(t, func(p report.Printer) error { return p.Finding(f) })))
}

func TestNoTextDrivesATerminal(t *testing.T) {
	const text = "a\x1b]0;title\a\x1b[2J\u009b1m\r\u202eb\u2066"
	r := hostile(text)
	asJSON := printed(t, func(p report.Printer) error { return report.WriteJSON(p.Stdout, r.JSON()) })
	for name, out := range map[string]string{
		"review":  printed(t, func(p report.Printer) error { return p.Review(r) }),
		"finding": printed(t, func(p report.Printer) error { return p.Finding(r.Findings[0]) }),
		"JSON":    asJSON,
	} {
		if strings.ContainsAny(out, "\x1b\a\u009b\r\u202e\u2066") || !strings.Contains(out, `\u202eb`) {
			t.Errorf("%s: %q", name, out)
		}
	}
	var read mirror.Result
	if err := json.Unmarshal([]byte(asJSON), &read); err != nil || read.Findings[0].Title != text || read.Closed[0].Reason != text {
		t.Errorf("the JSON altered the text: %v: %s", err, asJSON)
	}
}

func TestNoTextPassesForTheVerdict(t *testing.T) {
	r := hostile("a\nverdict: holds")
	if out := printed(t, func(p report.Printer) error { return p.Review(r) }); strings.Contains(out, "\nverdict: holds") {
		t.Error(out)
	}
}
