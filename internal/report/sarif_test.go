package report_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// A run is the one run of a SARIF log.
type run struct {
	Invocations []struct {
		ExecutionSuccessful        bool
		ToolExecutionNotifications []struct {
			Level   string
			Message struct{ Text string }
		}
	}
	Results []struct {
		Message                     struct{ Text, Markdown string }
		Locations, RelatedLocations []location
		PartialFingerprints         struct{ PrimaryLocationLineHash string }
		Properties                  struct{ Reproduction finding.Reproduction }
	}
}

type location struct {
	PhysicalLocation struct {
		ArtifactLocation struct{ URI string }
		Region           struct{ StartLine int }
	}
}

func (l location) String() string {
	return fmt.Sprint(l.PhysicalLocation.ArtifactLocation.URI, ":", l.PhysicalLocation.Region.StartLine)
}

func read(t *testing.T, log []byte) run {
	t.Helper()
	testenv.ValidateSARIF(t, log)
	var sarif struct{ Runs []run }
	if err := json.Unmarshal(log, &sarif); err != nil {
		t.Fatalf("%v: %s", err, log)
	}
	return sarif.Runs[0]
}

// review runs the command in a folder, with a model whose checks confirm all that its reviewers reply.
func review(t *testing.T, folder, stdin, reply string, args ...string) run {
	t.Helper()
	api := testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) {
		if strings.Contains(r.Prompt(), "STANDS:") {
			scripted.Chats("STANDS: yes")(w, r)
		} else {
			scripted.Chats(reply)(w, r)
		}
	})
	words := []string{"PATH=" + os.Getenv("PATH"), "PWD=" + folder, "XDG_CACHE_HOME=" + t.TempDir(), "OPENAI_BASE_URL=" + api.URL, "review", "--model=openai/m", "--format=sarif"}
	return read(t, []byte(testenv.Run(t, stdin, append(words, args...)...).Stdout))
}

func raises(quote string) string {
	return fmt.Sprintf(`{"findings": [{"title": "A fault", "severity": "high", "quote": %q}]}`, quote)
}

func steps(name string, changed ...int) (text string) {
	for i := 1; i <= 12; i++ {
		text += fmt.Sprintf("%s(%d)\n", name, i)
	}
	for _, i := range changed {
		text = strings.Replace(text, fmt.Sprintf("%s(%d)", name, i), fmt.Sprintf("new_%s(%d)", name, i), 1)
	}
	return text
}

func TestTheSchemaCheckCanFail(t *testing.T) {
	log := report.SARIF(secondReview(), "1.2.3")
	testenv.ValidateSARIF(t, log)
	for _, edit := range [][2]string{{`"startLine": 2`, `"startLine": 0`}, {`"level": "error"`, `"level": "high"`}, {`"ruleId"`, `"rule_id"`}} {
		if testenv.CheckSARIF([]byte(strings.Replace(string(log), edit[0], edit[1], 1))) == nil {
			t.Errorf("%s passed", edit[1])
		}
	}
}

func TestOnlyAWholeReviewIsASuccessfulRun(t *testing.T) {
	repo := testenv.NewRepo(t).Write("a.py", "1\n").Commit("Start")
	for _, c := range []struct {
		work, reply, flag string
		successful        bool
		says              string
	}{
		{"2\n", `{"findings": []}`, "--depth=1", true, "[]"},
		{"2\n", "Looks good!", "--depth=1", false, "skipped a.py: too few of its reviewers"},
		{"2\n", "", "--diff=absent", false, "{error {unknown revision"},
		{"2\n", "", "--model=guided", false, "{error {review needs a model"},
		{"1\n", "", "--depth=1", false, "{error {there is no change"},
		{"1\n", "", "--allow-empty", true, "{note {There is no change"},
	} {
		got := review(t, repo.Write("a.py", c.work).Dir, "", c.reply, c.flag).Invocations[0]
		testenv.Equal(t, c.says, got.ExecutionSuccessful, c.successful)
		testenv.Contains(t, fmt.Sprint(got.ToolExecutionNotifications), c.says)
	}
}

func TestAResultIsShownOnAnAddedLineUnderItsPathFromTheTop(t *testing.T) {
	for _, c := range []struct{ quote, want string }{
		{"new_b(9)", "[app/b%20%C3%A9.py:9] []"},
		{"b(8)\nnew_b(9)", "[app/b%20%C3%A9.py:9] [app/b%20%C3%A9.py:8]"},
		{"b(4)", "[app/b%20%C3%A9.py:2] [app/b%20%C3%A9.py:4] elsewhere"},
		{"b(7)", "[app/b%20%C3%A9.py:9] [app/b%20%C3%A9.py:7] elsewhere"},
		{"gone(3)", "[app/a.py:5] [app/gone.py:3] elsewhere"},
	} {
		app := testenv.NewRepo(t).In("app").Write("a.py", steps("a"), "b é.py", steps("b"), "gone.py", steps("gone")).Commit("Start").
			Write("a.py", steps("a", 5), "b é.py", steps("b", 2, 9))
		app.Remove("gone.py")
		for _, args := range [][]string{{"--root", app.Dir}, {"--directory", app.Dir}, {"--root", app.Dir, "-"}} {
			result := review(t, app.Dir, app.Git("diff")+"\n", raises(c.quote), args...).Results[0]
			got := fmt.Sprint(result.Locations, result.RelatedLocations)
			if strings.Contains(result.Message.Text, "[on another line](1)") {
				got += " elsewhere"
			}
			testenv.Equal(t, fmt.Sprint(c.quote, args[0], len(args)), got, c.want)
		}
	}
}

func TestWithNoAddedLineAResultStaysInItsPlace(t *testing.T) {
	repo := testenv.NewRepo(t).Write("a.py", steps("a")).Commit("Start").Write("a.py", strings.Replace(steps("a"), "a(5)\n", "", 1))
	for _, arg := range []string{"--diff=HEAD", "a.py"} {
		result := review(t, repo.Dir, "", raises("a(3)"), arg).Results[0]
		testenv.Equal(t, arg, fmt.Sprint(result.Locations, result.RelatedLocations), "[a.py:3] []")
	}
}

func TestAFindingIsTheSameAlertOnTheNextRun(t *testing.T) {
	alerts := func(findings ...finding.Finding) (fingerprints, messages []string) {
		r := new(mirror.Result)
		r.Findings = findings
		for _, result := range read(t, report.SARIF(r, "1.2.3")).Results {
			fingerprints, messages = append(fingerprints, result.PartialFingerprints.PrimaryLocationLineHash), append(messages, fmt.Sprint(result.Message))
		}
		return fingerprints, messages
	}
	first, again := fault("a1", finding.New, "tax is added twice", 4), fault("a1", finding.Open, "double tax", 9)
	again.FirstTitle, again.FirstDetail, again.Detail, again.Quote = first.Title, first.Detail, "Other words.", "return cents + tax"
	again.RaisedBy, again.Status, again.Reproduction = 0, finding.Unconfirmed, &finding.Reproduction{Script: "exit 0", After: finding.Passes}
	testenv.Equal(t, "with a history", fmt.Sprint(alerts(again)), fmt.Sprint(alerts(first)))

	one, moved, other := fault("", "", "tax is added twice", 4), fault("", "", "double tax", 9), fault("", "", "double tax", 9)
	other.File = "cart.py"
	before, _ := alerts(one)
	after, _ := alerts(moved, other, one)
	testenv.Equal(t, "with none", after[0], before[0])
	testenv.Equal(t, "another file, and another fault on its line", after[0] != after[1] && after[0] != after[2] && after[1] != after[2], true)
}

func TestADismissalIsNotSilentInSARIF(t *testing.T) {
	r := secondReview()
	r.Closed = []finding.Closed{{ID: "0a1b2c3d", Title: "Slow", File: "a.py", State: finding.Dismissed, Reason: "It is meant."}}
	testenv.Contains(t, string(report.SARIF(r, "1.2.3")), "dismissed: a.py: Slow (id 0a1b2c3d). It is meant.")
}

func TestAProofIsInTheResult(t *testing.T) {
	r := secondReview()
	testenv.Equal(t, "reproduction", read(t, report.SARIF(r, "1.2.3")).Results[2].Properties.Reproduction, *r.Findings[2].Reproduction)
}

func TestNoTextIsAPlaceholderOrALink(t *testing.T) {
	const text, want = "use {0} in [x](1)\u202e", `use {{0}} in [x\](1)\u202e`
	got := read(t, report.SARIF(hostile(text), "1.2.3"))
	testenv.Equal(t, "text", got.Results[0].Message.Text, want+"\n\n"+want)
	testenv.Contains(t, got.Results[0].Message.Markdown, "use {{0}} in `[x](1)")
	for _, r := range []run{got, read(t, report.FailedSARIF(errors.New(text), "1.2.3"))} {
		for _, note := range r.Invocations[0].ToolExecutionNotifications {
			testenv.Contains(t, note.Message.Text, want)
		}
	}
}
