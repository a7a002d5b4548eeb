package report_test

import (
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/strategy"
)

func fault(id, state, title string, line int) finding.Finding {
	return finding.Finding{
		ID: id, State: state, Title: title, Detail: "Its detail.", Severity: finding.High, Status: finding.Confirmed,
		File: "shop.py", Line: line, Quote: "return cents", RaisedBy: 2, Reviewers: 3,
	}
}

// secondReview has one of all that a review can say.
func secondReview() *mirror.Result {
	open, outside, proved := fault("a1", finding.Open, "tax is added twice", 4), fault("b2", finding.New, "a caller passes euros", 30), fault("c3", finding.New, "percent is not divided", 2)
	open.RaisedBy, open.Reproduction = 0, &finding.Reproduction{Script: "pytest", Output: "not found", After: finding.Broken}
	outside.File, outside.InChange = "cart.py", new(false)
	proved.Reproduction = &finding.Reproduction{
		Script: "python3 -c 'import shop; shop.check()' ||\n  exit 42\n", Output: "first\n" + strings.Repeat(".\n", 9) + "got -900\n", After: finding.Fails, Before: finding.Passes,
	}
	return &mirror.Result{
		Conclusion: strategy.Conclusion{
			Verdict: finding.Flawed, Reflection: "The work is flawed.\n\n- high, confirmed: tax is added twice",
			Findings:  []finding.Finding{open, outside, proved},
			Elsewhere: []finding.Finding{fault("g7", finding.Open, "in another file", 1)},
			Closed: []finding.Closed{
				{ID: "d4", Title: "rounds down", File: "shop.py", State: finding.Dismissed, Reason: "The law asks for it."},
				{ID: "e5", Title: "an empty cart panics", File: "cart.py", State: finding.Fixed, Reason: "It now returns 0."},
				{ID: "f6", Title: "cents overflow", File: "shop.py", State: finding.Refuted, Reason: "Integers have no bound."},
			},
			Steps: []strategy.Exchange{
				{Question: "Refuted: cents overflow (shop.py:1)", Answer: "Integers have no bound."},
				{Question: "Refuted: no lock (shop.py:9)", Answer: "There is one thread."},
			},
			Unreviewed: []string{"tax.py"},
		},
		Metadata: mirror.Metadata{Skipped: []material.Skip{{Path: "sign.py", Reason: "holds a private key", Reviewable: true}, {Path: "uv.lock", Reason: "a lock file"}}},
	}
}

// printed returns all that was written, with no colour.
func printed(t *testing.T, write func(report.Printer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(report.Printer{Stdout: &out, Stderr: &out}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// hostile returns a review in which every text that a model, a user or a file can write is the one given.
func hostile(text string) *mirror.Result {
	f := finding.Finding{
		ID: "a1", State: finding.New, Title: text, Detail: text, Severity: finding.High, Status: finding.Confirmed, File: text, Line: 1, Quote: text, Reason: text,
		RaisedBy: 1, Reviewers: 1, Trail: finding.Trail{Sides: text}, Reproduction: &finding.Reproduction{Script: text, Output: text, After: finding.Fails},
	}
	return &mirror.Result{
		Conclusion: strategy.Conclusion{
			Verdict: finding.Flawed, Reflection: text, Findings: []finding.Finding{f}, Unreviewed: []string{text},
			Closed: []finding.Closed{{ID: "b2", Title: text, File: text, State: finding.Dismissed, Reason: text}},
			Steps:  []strategy.Exchange{{Question: text, Answer: text}},
		},
		Metadata: mirror.Metadata{
			Skipped: []material.Skip{{Path: text, Reason: text, Reviewable: true}}, Warnings: []string{text}, ModelCalls: 1, Models: []mirror.Spending{{Model: text}},
		},
	}
}
