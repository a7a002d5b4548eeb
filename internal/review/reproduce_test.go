package review_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/review"
	"github.com/toby/mirror-mcp/internal/testenv"
	"github.com/toby/mirror-mcp/internal/text"
)

// A sandbox takes a script's two words for how it ends on the work and on the base.
type sandbox struct{ runs []string }

func (*sandbox) Describe() string { return "It has go." }
func (*sandbox) HasBase() bool    { return true }

func (s *sandbox) Run(script string, onBase bool) (outcome, output string) {
	outcome, before, _ := strings.Cut(strings.TrimSpace(script), " ")
	if onBase {
		outcome = before
	}
	s.runs = append(s.runs, outcome)
	return outcome, "It " + outcome + "."
}

func script(words string) string { return "SCRIPT:\n```sh\n" + words + "\n```" }

// toProve is one reviewer's look at a file of the lines a() to f().
func toProve(kept ...finding.Kept) (review.Input, *sandbox) {
	box, in := new(sandbox), ofDraft("")
	in.Work = &material.Material{Contents: material.Contents{Documents: []text.Document{{Path: "main.go", Text: "a()\nb()\nc()\nd()\ne()\nf()\n"}}}}
	in.Work.Cut("", 2000, review.PartsPerDepth)
	in.Reviewers, in.Sandbox, in.Kept = 1, box, kept
	return in, box
}

// proofs returns each finding's quote and status, and how its script ran.
func proofs(result review.Result) string {
	var all []string
	for _, f := range result.Findings {
		run := finding.Reproduction{}
		if f.Reproduction != nil {
			run = *f.Reproduction
		}
		all = append(all, text.Sentences(f.Quote, f.Status, run.After, run.Before))
	}
	return strings.Join(all, "; ")
}

func TestWhatBecomesOfAScript(t *testing.T) {
	for name, c := range map[string]struct {
		replies     []string
		proof, runs string
		verdict     finding.Verdict
	}{
		"proved":                 {[]string{script("fails passes")}, "confirmed fails passes", "fails passes", finding.Flawed},
		"shown":                  {[]string{script("fails broken")}, "confirmed fails broken", "fails broken", finding.Flawed},
		"not seen":               {[]string{script("passes fails")}, "unconfirmed passes", "passes", finding.Uncertain},
		"broken once":            {[]string{script("broken"), script("fails fails")}, "confirmed fails fails", "broken fails fails", finding.Flawed},
		"broken twice":           {[]string{script("broken"), script("broken")}, "confirmed broken", "broken broken", finding.Flawed},
		"broken, then no reply":  {[]string{script("broken"), ""}, "confirmed broken", "broken", finding.Flawed},
		"after a look-up":        {[]string{"NEED: a", script("fails passes")}, "confirmed fails passes", "fails passes", finding.Flawed},
		"after two look-ups":     {[]string{"NEED: a", "NEED: b"}, "confirmed", "", finding.Flawed},
		"the last of two":        {[]string{script("passes") + "\nNo, rather:\n" + script("fails passes")}, "confirmed fails passes", "fails passes", finding.Flawed},
		"with a bold label":      {[]string{"**SCRIPT:**\n\n```bash\nfails passes\n```\nThat is all."}, "confirmed fails passes", "fails passes", finding.Flawed},
		"with CRLF":              {[]string{"SCRIPT:\r\n```sh\r\nfails passes\r\n```\r\n"}, "confirmed fails passes", "fails passes", finding.Flawed},
		"cut off":                {[]string{script("passes") + "…"}, "confirmed", "", finding.Flawed},
		"with no closing fence":  {[]string{"SCRIPT:\n```sh\npasses"}, "confirmed", "", finding.Flawed},
		"a fence with no label":  {[]string{"```sh\npasses\n```"}, "confirmed", "", finding.Flawed},
		"the instruction copied": {[]string{script("<the script>")}, "confirmed", "", finding.Flawed},
	} {
		t.Run(name, func(t *testing.T) {
			in, box := toProve()
			got, _ := play(t, in, append([]string{raises("high", "a()"), yes}, c.replies...)...)
			testenv.Equal(t, "finding", proofs(got), "a() "+c.proof)
			testenv.Equal(t, "runs", strings.Join(box.runs, " "), c.runs)
			testenv.Equal(t, "verdict", got.Verdict, c.verdict)
			testenv.Equal(t, "warned", strings.Contains(fmt.Sprint(got.Warnings), "no script could be read"), c.runs == "")
		})
	}
}

func TestAScriptsWriterIsToldOfTheSandboxAndOfItsBrokenTry(t *testing.T) {
	in, _ := toProve()
	_, prompts := play(t, in, raises("high", "a()"), yes, script("broken first"), script("broken"))
	testenv.Equal(t, "calls", len(prompts), 4)
	testenv.Contains(t, prompts[2], "It has go.", "real code", "exit 42", "b()", "NEED:")
	testenv.Lacks(t, prompts[2], "STANDS:", "your_last_script")
	testenv.Contains(t, prompts[3], "broken first", "It broken.", "last try")
}

func TestOnlyTheFirstFourConfirmedFindingsAboveLowGetAScript(t *testing.T) {
	in, _ := toProve()
	shows := script("fails passes")
	got, _ := play(t, in, raises("high", "a()", "high", "b()", "high", "c()", "high", "d()", "medium", "e()"), "SAME: none", yes, yes, yes, yes, yes, shows, shows, shows, shows)
	testenv.Equal(t, "proofs", strings.Count(proofs(got), "fails"), 4)
	testenv.Equal(t, "the weakest has none", strings.HasSuffix(proofs(got), "e() confirmed"), true)

	_, prompts := play(t, in, raises("high", "a()", "low", "b()"), "SAME: none", "STANDS: unsure", yes)
	testenv.Lacks(t, fmt.Sprint(prompts), "SCRIPT:")
}

func TestAScriptThatShowedAnOpenFindingRunsInPlaceOfItsCheck(t *testing.T) {
	for now, c := range map[string]struct {
		check         []string
		open, removed string
	}{
		"fails":  {nil, "a() confirmed fails passes", ""},
		"passes": {nil, "", finding.Fixed},
		"broken": {[]string{no}, "", finding.Refuted},
	} {
		in, box := toProve(finding.Kept{Due: true, Finding: finding.Finding{
			ID: "1", State: finding.Open, File: "main.go", Line: 1, Quote: "a()", Severity: finding.High, Status: finding.Confirmed,
			Reproduction: &finding.Reproduction{Script: now, After: finding.Fails, Before: finding.Passes},
		}})
		got, prompts := play(t, in, append([]string{clean}, c.check...)...)
		removed := ""
		for _, r := range got.Removed {
			removed += r.Cause
		}
		testenv.Equal(t, now, [3]string{proofs(got), removed, strings.Join(box.runs, " ")}, [3]string{c.open, c.removed, now})
		testenv.Equal(t, "calls", len(prompts), 1+len(c.check))
	}
}
