package eval_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func drafts(t *testing.T, n int) string {
	var lines []string
	for i := range n {
		lines = append(lines, fmt.Sprintf(`{"question": "Problem %d", "draft": "%d", "correct": %t}`, i+1, 1+i%2, i%2 == 0))
	}
	return save(t, lines...)
}

func TestARunResumesAfterCtrlC(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	first := testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) {
		if strings.Contains(r.Prompt(), "Problem 3") {
			interrupt()
			scripted.Hangs(w, r)
			return
		}
		scripted.Chats("FINAL: 1")(w, r)
	})
	file, record := drafts(t, 4), filepath.Join(t.TempDir(), "record")
	got := measure(ctx, first, "", file, "--record", record, "--concurrency=1")
	testenv.Equal(t, "status", got.status, 1)
	testenv.Equal(t, "title", got.Title, "openai/m on 2 drafts")
	testenv.Contains(t, got.stderr, "2 of 4 drafts left undone; run the same command again")

	kept, _ := os.ReadFile(record)
	if err := os.WriteFile(record, kept[:len(kept)-20], 0o600); err != nil { // The last reply is cut in mid-line.
		t.Fatal(err)
	}
	api := answers(t, "FINAL: 1")
	got = measure(t.Context(), api, "", file, "--record", record)
	testenv.Equal(t, "calls to finish", len(api.Requests()), 1+2*6)
	testenv.Equal(t, "a third run", measure(t.Context(), api, "", file, "--record", record).stdout, got.stdout)
	testenv.Equal(t, "calls after it", len(api.Requests()), 1+2*6)
	testenv.Equal(t, "an unbroken run", measure(t.Context(), api, "", file).stdout, got.stdout)
}

func TestFailuresAreNamedAndAskedAgain(t *testing.T) {
	refuse := scripted.Sends(http.StatusBadRequest, `{"error": {"message": "no"}}`)
	file, record := drafts(t, 9), filepath.Join(t.TempDir(), "record")
	got := measure(t.Context(), testenv.Endpoint(t, refuse), "", file, "--record", record)
	testenv.Equal(t, "with no reply at all", fmt.Sprint(got.status, got.stdout), "1")
	testenv.Contains(t, got.stderr, "3/9 line 3: left out", "9 of 9 drafts left undone")
	testenv.Lacks(t, got.stderr, "4/9")

	api := testenv.Endpoint(t, refuse, scripted.Chats("FINAL: 1"))
	testenv.Contains(t, measure(t.Context(), api, "", file, "-n2", "--record", record).stdout, "1 call failed")
	testenv.Lacks(t, measure(t.Context(), api, "", file, "-n2", "--record", record).stdout, "failed")
	testenv.Equal(t, "calls", len(api.Requests()), 2*6+1)
}

func TestAModelsOwnDraftIsGradedByItsValue(t *testing.T) {
	api := answers(t, "Mumble", "Hmm.", "bare value", "REASONING: So.\nFINAL: $1,200.00", "Is the draft", "VERDICT: flawed\nFINAL: 7", "REASONING: So.\nFINAL: 1200")
	got := measure(t.Context(), api, "", save(t, `{"question": "A", "target": 1200}`, `{"question": "B", "target": "7"}`, `{"question": "Mumble", "target": "7"}`))
	testenv.Equal(t, "wrong and right", [2]int{got.Columns[0].Faulty, got.Columns[0].Sound}, [2]int{1, 1})
	testenv.Equal(t, "undecided", got.figure(t, "undecided"), [2]float64{0, 0})
	testenv.Equal(t, "mended", got.figure(t, "mended"), [2]float64{0, 1})
	testenv.Equal(t, "spoiled", got.figure(t, "spoiled"), [2]float64{0, 1})
	testenv.Contains(t, got.stdout, "Left out: 1 problem")
	for _, r := range api.Requests() {
		if strings.Contains(r.Prompt(), "\nB\n") {
			testenv.Lacks(t, r.Prompt(), "\n7")
		}
	}
}

// Each model here makes its strategy take as many calls as it can.
func TestTheCallsThatItAnnouncesAreTheMost(t *testing.T) {
	draft := save(t, `{"question": "Q", "draft": "Paris", "correct": true}`)
	for _, c := range []struct{ args, rules []string }{
		{[]string{draft}, []string{"FINAL: the capital"}},
		{[]string{draft, "--strategy=refine"}, []string{"VERDICT: flawed"}},
		{[]string{draft, "--strategy=verify"}, []string{"1. Is it A?\n2. Is it B?\n3. Is it C?\n4. Is it D?"}},
	} {
		api := answers(t, c.rules...)
		got := measure(t.Context(), api, "", c.args...)
		testenv.Contains(t, got.stderr, fmt.Sprintf(" %d model calls\n", len(api.Requests())))
	}
}

func TestTheCallsThatItAnnouncesForAReviewAreTheMost(t *testing.T) {
	var many []string
	for i := 1; i <= 9; i++ {
		many = append(many, fmt.Sprintf(`{"title": "F", "severity": "high", "quote": "step(%d)"}`, i))
	}
	repo := testenv.NewRepo(t).Write("a.py", program("x\n")).Commit("Start").Write("a.py", program("y\n")).Commit("Fix it")
	for _, reviewers := range []int{1, 3} {
		var calls atomic.Int32
		api := testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) {
			reply := fmt.Sprintf("NEED: name%d", calls.Add(1)) // Until it is told that this cannot be read.
			if strings.Contains(r.Prompt(), "could not be read") {
				reply = `{"findings": [` + strings.ReplaceAll(strings.Join(many, ","), "F", fmt.Sprint(calls.Load())) + "]}"
			}
			scripted.Chats(reply)(w, r)
		})
		got := measure(t.Context(), api, repo.Dir, "--git=1", fmt.Sprint("--reviewers=", reviewers))
		testenv.Contains(t, got.stderr, fmt.Sprintf(": %d to %d model calls\n", 2*(reviewers+1), calls.Load()))
	}
	testenv.Contains(t, measure(t.Context(), answers(t, `{"findings": []}`), repo.Dir, "--git=1", "--reproduce").stderr, ": 8 to 84 model calls\n")
}

func TestItemsRunSideBySide(t *testing.T) {
	var mu sync.Mutex
	begun, both := map[string]bool{}, make(chan struct{})
	api := testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) {
		mu.Lock()
		if problem := regexp.MustCompile(`Problem \d`).FindString(r.Prompt()); !begun[problem] {
			if begun[problem] = true; len(begun) == 2 {
				close(both)
			}
		}
		mu.Unlock()
		select {
		case <-both:
			scripted.Chats("FINAL: 1")(w, r)
		case <-r.Context().Done():
		}
	})
	testenv.Contains(t, measure(t.Context(), api, "", drafts(t, 2), "--timeout=10s").stderr, "1/2 line 1: no false alarm\n2/2 line 2: caught\n")
}

func TestACallThatTwoItemsShareIsMadeOnce(t *testing.T) {
	api := answers(t, "FINAL: 1")
	measure(t.Context(), api, "", save(t, `{"question": "Q", "draft": "1", "correct": true}`, `{"question": "Q", "draft": "2", "correct": false}`))
	testenv.Equal(t, "five blind samples, and a plain call each", len(api.Requests()), 5+2)
}

func TestItSaysHowManyRecordedRepliesNoLongerApply(t *testing.T) {
	api, record := answers(t, `{"findings": []}`), filepath.Join(t.TempDir(), "record")
	testenv.Lacks(t, measure(t.Context(), api, "", save(t, `{"buggy": "wrong()", "fixed": "right()"}`), "--record", record).stderr, "no longer apply")
	got := measure(t.Context(), api, "", save(t, `{"buggy": "worse()", "fixed": "right()"}`), "--record", record)
	testenv.Equal(t, got.stderr, strings.HasPrefix(got.stderr, "4 of the 8 recorded replies no longer apply"), true)
	testenv.Equal(t, "calls", len(api.Requests()), 8+4)
}
