package eval_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/testenv"
)

// program has twenty lines, step(1) to step(20), of which the tenth is given.
func program(tenth string) (text string) {
	for i := 1; i <= 20; i++ {
		text += fmt.Sprintf("step(%d)\n", i)
	}
	return strings.Replace(text, "step(10)\n", tenth, 1)
}

func TestNoReviewerOfTheFaultSeesTheFixOrAnythingLater(t *testing.T) {
	repo := testenv.NewRepo(t).
		Write("app/cart é.py", program(""), "app/util.py", "def helper(): EARLY_HELPER\n", "app/AGENTS.md", "EARLY_RULE", "AGENTS.md", "EARLY_RULE").Commit("Start").
		Write("app/cart é.py", program("wrong()\n"), "app/other.py", "EARLY_OTHER\n").Commit("Add EARLY_MESSAGE").
		Write("app/cart é.py", program("LATE_fix()\n"), "app/test_cart.py", "helper() LATE_TEST\n", "AGENTS.md", "LATE_RULE", "app/AGENTS.md", "LATE_RULE").Commit("Fix LATE_MESSAGE").
		Write("app/util.py", "def helper(): LATE_COMMIT\n").Commit("Go on").
		Write("app/util.py", "def helper(): LATE_STAGED\n")
	repo.Git("add", ".")
	repo.Write("app/util.py", "def helper(): LATE_EDIT\n", "CLAUDE.md", "LATE_NEW")
	linked := filepath.Join(t.TempDir(), "linked")
	repo.Git("worktree", "add", "--detach", linked)
	state := func() string {
		return repo.Git("status", "--porcelain", "--branch") + repo.Git("diff", "HEAD") + repo.Git("worktree", "list") + repo.Git("count-objects")
	}
	was := state()

	for _, from := range [][]string{{repo.Dir}, {repo.In("app").Dir}, {linked}, {repo.Dir, "--root", repo.In("app").Dir}} {
		const needs = "NEED: helper\nNEED: util.py\nNEED: test_cart.py\nNEED: cart é.py"
		api := answers(t, "<look_up", "STANDS: yes", "STANDS:", needs, findingReply("high", "wrong()"))
		record := filepath.Join(t.TempDir(), "record")
		args := append([]string{"--git=3", "--record", record}, from[1:]...)
		got := measure(t.Context(), api, from[0], args...)
		testenv.Equal(t, "caught", got.figure(t, "caught"), [2]float64{1, 1})
		testenv.Equal(t, "false alarms", got.figure(t, "false_alarms"), [2]float64{0, 0})
		testenv.Contains(t, got.stdout, "This cannot show", "the history has only 1")
		testenv.Lacks(t, got.stderr, "there is no change")

		const earlierCalls = 3 + 2 + 1 // Reviewers, a check before and after its look-up, and the plain call.
		var earlier, later string
		for i, r := range api.Requests() {
			if i < earlierCalls {
				earlier += r.Text
			} else {
				later += r.Text
			}
		}
		testenv.Contains(t, earlier, "wrong()", "EARLY_RULE", "EARLY_HELPER", "EARLY_OTHER", "EARLY_MESSAGE", "test_cart.py: not found")
		testenv.Lacks(t, earlier, "LATE_")
		testenv.Contains(t, api.Requests()[earlierCalls-1].Prompt(), "Review the code above for bugs", "+wrong()", "EARLY_MESSAGE")
		testenv.Contains(t, later, "LATE_fix")
		testenv.Lacks(t, later, "wrong()", "LATE_MESSAGE", "LATE_EDIT")

		calls := len(api.Requests())
		testenv.Equal(t, "a second run", measure(t.Context(), api, from[0], args...).stdout, got.stdout)
		testenv.Equal(t, "its calls", len(api.Requests()), calls)
	}
	testenv.Equal(t, "the repository", state(), was)
}

func TestOnlySmallFixesOfCodeAreTaken(t *testing.T) {
	repo, api := testenv.NewRepo(t), answers(t, `{"findings": []}`)
	testenv.Contains(t, measure(t.Context(), api, filepath.Dir(repo.Dir), "--git=1").stderr, "--git needs a git repository")
	testenv.Contains(t, measure(t.Context(), api, repo.Dir, "--git=1").stderr, "no small fix was found")

	repo.Write("a.go", "1\n", "b.go", "1\n", "c.go", "1\n", "d.go", "1\n", "a_test.go", "1\n").Commit("Fix the first commit")
	repo.Write("b.go", "2\n").Commit("fix(b): the oldest")
	repo.Write("c.go", "2\n", "a_test.go", "2\n", "README.md", "2\n").Commit("Handle zero\n\nFixes #12")
	repo.Write("d.go", "2\n").Commit("Stop a crash")
	repo.Write("a.go", "2\n").Commit("Add a prefix")
	repo.Write("a.go", "3\n").Commit("Fix a typo")
	repo.Write("a.go", "4\n", "b.go", "4\n").Commit("Fix two files")
	repo.Write("a.go", "4\r\n").Commit("Fix line ends")
	repo.Write("a.go", "4\n\n// Why.\n").Commit("Fix the wording")
	repo.Write("a.go", "\t4\n\n// Why not.\n").Commit("Fix: run gofmt")
	repo.Write("a.go", program("")).Commit("Fix it all")
	repo.Write("a_test.go", "3\n").Commit("Fix a test")
	repo.Write("b.go", "5\n").Commit("Fix pager test race")
	repo.Write("new.go", "1\n").Commit("Fix by adding")
	repo.Remove("new.go")
	repo.Commit("Fix by removing")

	got := measure(t.Context(), api, repo.Dir, "--git=9")
	testenv.Contains(t, got.stderr, "3 fixes to go", " d.go: not caught, no false alarm\n2/3", " c.go: not caught, no false alarm\n3/3", " b.go:")
	testenv.Contains(t, measure(t.Context(), api, repo.Dir, "--git=2").stderr, "2 fixes to go", "c.go")
}

func TestAFindingCountsWithinThreeLinesOfTheChange(t *testing.T) {
	for _, c := range []struct {
		buggy, fixed, severity, quote string
		caught, alarm                 float64
	}{
		{"x\n", "y\n", "high", "step(6)", 0, 0}, {"x\n", "y\n", "high", "step(7)", 1, 1},
		{"x\n", "y\n", "high", "step(13)", 1, 1}, {"x\n", "y\n", "high", "step(14)", 0, 0},
		{"x\n", "y\n", "low", "step(9)", 0, 0},
		{"", "a\nb\nc\nd\n", "high", "step(6)", 0, 0}, {"", "a\nb\nc\nd\n", "high", "step(7)", 1, 1},
		{"", "a\nb\nc\nd\n", "high", "step(13)", 1, 1}, {"", "a\nb\nc\nd\n", "high", "step(14)", 0, 0},
		{"wrong()\n", "", "medium", "wrong()", 1, 0},
	} {
		api := answers(t, "STANDS:", "STANDS: yes", findingReply(c.severity, c.quote))
		got := measure(t.Context(), api, "", save(t, fmt.Sprintf(`{"buggy": %q, "fixed": %q}`, program(c.buggy), program(c.fixed))))
		testenv.Equal(t, fmt.Sprint("caught ", c), got.figure(t, "caught"), [2]float64{c.caught, c.caught})
		testenv.Equal(t, fmt.Sprint("false alarm ", c), got.figure(t, "false_alarms"), [2]float64{c.alarm, c.alarm})
	}

	api := answers(t, "STANDS:", "STANDS: unsure", findingReply("high", "wrong()"))
	got := measure(t.Context(), api, "", save(t, `{"buggy": "wrong()", "fixed": "right()"}`))
	testenv.Equal(t, "an unconfirmed finding", [2]float64{got.figure(t, "caught")[0], got.figure(t, "caught_or_doubted")[0]}, [2]float64{0, 1})
}
