package eval_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/testenv"
)

// chosen runs eval on the last fix. It returns the subject of the commit that was reviewed, or "the file", and who caught the fault.
func chosen(t *testing.T, repo testenv.Repo, quote string, args ...string) (string, [2]float64) {
	t.Helper()
	got := measure(t.Context(), answers(t, "STANDS:", "STANDS: yes", findingReply("high", quote)), repo.Dir, append(args, "--git=1")...)
	caught := got.figure(t, "caught")
	if rest, ok := strings.CutPrefix(got.Notes[0], "Reviewed in the commit that brought the fixed lines in: "); ok {
		return repo.Git("log", "-1", "--format=%s", rest[:8]), caught
	}
	return "the file", caught
}

func TestAFaultIsReviewedInTheCommitThatBroughtItIn(t *testing.T) {
	const buggy, fixed = "wrong('a')\n", "right('a')\n"
	large := strings.Repeat("more()\n", 500)
	for name, c := range map[string]struct {
		// history is each commit's a.py. Its subject is its number, and the last is the fix.
		history []string
		want    string
	}{
		"an edit":                 {[]string{program(""), program(buggy), program(buggy) + "end()\n", program(fixed) + "end()\n"}, "1"},
		"a first commit":          {[]string{program(buggy), program(fixed)}, "0"},
		"the newest of two":       {[]string{program(buggy), program(buggy + "x = 1\n"), program(fixed + "x = 2\n")}, "1"},
		"not a formatter's":       {[]string{program(""), program(buggy), program("wrong( \"a\" )  # So.\n"), program(fixed)}, "1"},
		"not a comment's":         {[]string{program(buggy), program("# Old.\n" + buggy), program("# New.\n" + fixed)}, "0"},
		"not an import's":         {[]string{program(buggy), "import a\n" + program(buggy), "import a, b\n" + program(fixed)}, "0"},
		"a fix that adds":         {[]string{program(buggy), program("check()\n" + buggy)}, "the file"},
		"one that adds to a list": {[]string{program(buggy) + "x = [\n  1,\n]\n", program("check()\n"+buggy) + "x = [\n  1,\n  2,\n]\n"}, "the file"},
		"more than one part":      {[]string{program("") + large, program(buggy), program(fixed)}, "the file"},
		"lines that moved":        {[]string{program(buggy), strings.Repeat("top()\n", 9) + program(buggy), strings.Repeat("top()\n", 9) + program(fixed)}, "0"},
	} {
		repo := testenv.NewRepo(t)
		for i, source := range c.history {
			subject := string(rune('0' + i))
			if i == len(c.history)-1 {
				subject = "Fix it"
			}
			repo.Write("a.py", source).Commit(subject)
		}
		got, caught := chosen(t, repo, "wrong('a')", "--part-size=3KB")
		testenv.Equal(t, name, got, c.want)
		testenv.Equal(t, name+", caught", caught, [2]float64{1, 1})
	}
}

func TestAFindingCountsWhereTheFixedLinesThenStood(t *testing.T) {
	repo := testenv.NewRepo(t).Write(`old é.py`, program("wrong()\n"), "twin.py", strings.ReplaceAll(program("twin()\n"), "step", "other")).Commit("Start")
	repo.Git("mv", `old é.py`, "new.py")
	repo.Commit("Rename").Write("new.py", "a\nb\nc\n"+program("wrong()\n")).Commit("Grow").Write("new.py", "a\nb\nc\n"+program("right()\n")).Commit("Fix it")
	repo.Git("config", "blame.ignoreRevsFile", "absent")
	for quote, want := range map[string]float64{"step(6)": 0, "step(7)": 1, "step(13)": 1, "step(14)": 0, "twin()": 0} {
		got, caught := chosen(t, repo, quote)
		testenv.Equal(t, quote, got, "Start")
		testenv.Equal(t, quote, caught, [2]float64{want, want})
	}
}

func TestTheEdgeOfAShallowCloneBroughtNothingIn(t *testing.T) {
	repo := testenv.NewRepo(t).Write("a.py", program("wrong()\n")).Commit("Start").Write("b.py", "1\n").Commit("Go on").Write("a.py", program("right()\n")).Commit("Fix it")
	repo.Git("clone", "--depth=2", "file://"+filepath.ToSlash(repo.Dir), "../shallow")
	got, _ := chosen(t, repo.In("../shallow"), "wrong()")
	testenv.Equal(t, "reviewed", got, "the file")
}

func TestAScriptRunsOnTheCodeAsItThenWas(t *testing.T) {
	testenv.Bubblewrap(t)
	repo := testenv.NewRepo(t).Write("a.py", program("wrong()\n")).Commit("Start").Write("a.py", program("right()\n")).Commit("Fix it")
	api := answers(t, "SCRIPT:", "SCRIPT:\n```sh\nif grep -q wrong a.py; then exit 42; fi\n```", "STANDS:", "STANDS: yes", findingReply("high", "step(9)"))
	got := output{}
	ran := testenv.Run(t, "", "PATH="+os.Getenv("PATH"), "PWD="+repo.Dir, "XDG_CACHE_HOME="+t.TempDir(), "OPENAI_BASE_URL="+api.URL, "eval", "--git=1", "--model=openai/m", "--json", "--reproduce")
	if err := json.Unmarshal([]byte(ran.Stdout), &got.Table); err != nil {
		t.Fatal(ran.Stderr)
	}
	testenv.Equal(t, "caught", got.figure(t, "caught"), [2]float64{1, 1})
	testenv.Equal(t, "false alarms"+ran.Stderr, got.figure(t, "false_alarms"), [2]float64{0, 1})
}
