package hook_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/toby/mirror-mcp/internal/hook/transcript/transcripttest"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// awaitDetached waits for a process that is no child of ours, and so has no clock that a test could fake.
func (p *project) awaitDetached() {
	for limit := time.Now().Add(time.Minute); time.Now().Before(limit); time.Sleep(20 * time.Millisecond) {
		if out := p.run("doctor", "--model=guided", "--base-url=").Stdout; strings.Contains(out, "last review") && !strings.Contains(out, "is running") {
			return
		}
	}
	p.t.Fatal("the review did not end")
}

func TestADetachedReviewIsDeliveredWithTheNextPrompt(t *testing.T) {
	a := newProject(t).agent("--deliver=prompt")
	reached, release := a.hold()
	a.prompt("Go.")
	silent(t, "the end of the turn", a.edit("lib.py", bug("a")).stop())
	<-reached
	testenv.Equal(t, "during the review", a.prompt("Next."), heard{user: "mirror-mcp: the review of an earlier turn is still running; what it finds will follow"})
	a.Write("lib.py", "moved\n"+bug("a"))
	release()
	a.awaitDetached()
	got := a.prompt("Next.")
	testenv.Contains(t, got.agent, "lib.py:2: Fault a")
	testenv.Contains(t, got.user, "lib.py:2: Fault a")
	silent(t, "again", a.prompt("Next."))
}

func TestANewSessionGetsWhatADetachedReviewFindsLater(t *testing.T) {
	p := newProject(t)
	first, second := p.agent("--deliver=prompt"), p.agent("--deliver=prompt")
	reached, release := p.hold()
	first.prompt("Go.")
	first.edit("lib.py", bug("a")).stop()
	<-reached
	testenv.Contains(t, second.prompt("Hello.").user, "still running")
	release()
	p.awaitDetached()
	testenv.Contains(t, second.prompt("Next.").agent, "Fault a")
	silent(t, "a third session", p.agent().prompt("Hello."))
	silent(t, "the first, resumed", first.prompt("Hello."))
}

func TestAChangeWhoseReviewDiedWithTheHostIsReportedOnce(t *testing.T) {
	p := newProject(t)
	first := p.agent("--deliver=wake")
	reached, _ := p.hold()
	host, quit := context.WithCancel(t.Context())
	first.prompt("Go.")
	done := first.edit("it's.py", bug("a")).stopLater(host)
	<-reached
	quit()
	silent(t, "the review", <-done)

	start := p.Git("rev-parse", "--short=12", "HEAD")
	testenv.Equal(t, "the next session", p.agent().prompt("Hello."), heard{
		user: `mirror-mcp: an earlier session's change to it's.py was never reviewed. To review it: mirror-mcp review --diff ` + start + ` '--only=it'\''s.py'`,
	})
	testenv.Contains(t, p.run("review", "--diff", start, "--only=it's.py", "--reviewers=1").Stdout, "Fault a")
	silent(t, "a third session", p.agent().prompt("Hello."))
}

func TestATurnThatWasQuitIsReportedOnce(t *testing.T) {
	p := newProject(t)
	p.agent().prompt("Go.")
	p.Write("lib.py", bug("a"))
	testenv.Contains(t, p.agent().prompt("Hello.").user, "a turn that has not ended", "mirror-mcp review --diff", "--only=lib.py")
	silent(t, "a third session", p.agent().prompt("Hello."))
}

func TestTurnsThatEndDuringAReviewAreReviewedTogether(t *testing.T) {
	a := newProject(t).agent("--deliver=wake")
	reached, release := a.hold()
	a.prompt("One.")
	turns := []chan heard{a.edit("one.py", "one\n").stopLater(t.Context())}
	<-reached
	for i, name := range []string{"two", "three"} {
		a.prompt(name)
		turns = append(turns, a.edit(name+".py", bug(name)).stopLater(t.Context()))
		for !strings.Contains(a.run("doctor", "--model=guided", "--base-url=").Stdout, []string{"2 changes", "3 changes"}[i]) {
			time.Sleep(5 * time.Millisecond)
		}
	}
	release()
	told := ""
	for _, turn := range turns {
		told += (<-turn).agent
	}
	testenv.Equal(t, "reviews", len(a.reviews()), 2)
	testenv.Equal(t, "told", [2]int{strings.Count(told, "Fault two"), strings.Count(told, "Fault three")}, [2]int{1, 1})
}

func TestAFindingWhoseLinesHaveChangedIsHeldBack(t *testing.T) {
	for _, history := range []string{"", "off"} {
		for now, want := range map[string]int{"fixed\n": 0, bug("b"): 1} {
			t.Run(history+now, func(t *testing.T) {
				a := newProject(t, "MIRROR_HISTORY="+history).agent("--deliver=wake")
				reached, release := a.hold()
				a.prompt("Go.")
				done := a.edit("lib.py", bug("a")).stopLater(t.Context())
				<-reached
				a.Write("lib.py", now)
				release()
				silent(t, "the review", <-done)
				a.prompt("Next.")
				got := a.stop().agent
				testenv.Equal(t, "reviews", len(a.reviews()), 2)
				testenv.Equal(t, "findings", strings.Count(got, ": Fault"), want)
				testenv.Lacks(t, got, "Fault a")
			})
		}
	}
}

func TestAFailureUnderWakeWaitsForTheNextPrompt(t *testing.T) {
	a := newProject(t).agent("--deliver=wake")
	a.answer("", refuses)
	a.prompt("Go.")
	silent(t, "the end of the turn", a.edit("lib.py", bug("a")).stop())
	testenv.Contains(t, a.prompt("Next.").user, "the review failed")
}

func TestTwoWorktreesDoNotWaitForEachOther(t *testing.T) {
	p := newProject(t)
	slow, quick := p.agent(), p.agent()
	p.Git("worktree", "add", "../quick")
	quick.Repo = p.In("../quick")
	slow.prompt("Go.")
	quick.prompt("Go.")
	reached, release := p.hold()
	done := slow.edit("lib.py", bug("slow")).stopLater(t.Context())
	<-reached
	got := quick.edit("lib.py", bug("quick")).stop().agent
	release()
	testenv.Equal(t, "quick", [2]int{strings.Count(got, "Fault quick"), strings.Count(got, "Fault slow")}, [2]int{1, 0})
	got = (<-done).agent
	testenv.Equal(t, "slow", [2]int{strings.Count(got, "Fault quick"), strings.Count(got, "Fault slow")}, [2]int{0, 1})
}

func TestInOneWorkTreeAFindingGoesToTheSessionThatEditedItsFile(t *testing.T) {
	for _, history := range []string{"", "off"} {
		t.Run("history "+history, func(t *testing.T) {
			p := newProject(t, "MIRROR_HISTORY="+history)
			first, second := p.agent(), p.agent()
			first.prompt("Go.")
			second.prompt("Go.")
			first.edit("first.py", bug("first")).Write("script.py", bug("script"))
			second.edit("second.py", bug("second"))
			a, b := first.stop(), second.stop()
			testenv.Contains(t, a.agent, "2 faults", "Fault first", "Fault script")
			testenv.Contains(t, b.agent, "1 fault ", "Fault second")
			testenv.Equal(t, "for the users", a.user+b.user, "")
		})
	}
}

func TestNothingGetsInTheWay(t *testing.T) {
	t.Run("no git", func(t *testing.T) {
		a := newProject(t, "PATH=").agent()
		silent(t, "prompt", a.prompt("Go."))
		testenv.Contains(t, a.edit("lib.py", bug("a")).stop().agent, "lib.py:1: Fault a")
	})
	t.Run("no model", func(t *testing.T) {
		p := newProject(t, "MIRROR_MODEL=host,guided", "MIRROR_BASE_URL=")
		a := p.agent()
		a.prompt("Go.")
		got := a.edit("lib.py", bug("a")).stop()
		testenv.Equal(t, "for the agent", got.agent, "")
		testenv.Contains(t, got.user, "the review failed", "MIRROR_MODEL")
	})
	t.Run("an unreadable transcript", func(t *testing.T) {
		a := newProject(t).agent()
		a.transcript = t.TempDir()
		a.send(t.Context(), object{"hook_event_name": "UserPromptSubmit", "prompt": "Add a retry."})
		a.Write("lib.py", bug("a"))
		testenv.Contains(t, a.send(t.Context(), object{"hook_event_name": "Stop", "last_assistant_message": "Done."}).agent, "Fault a")
		testenv.Contains(t, a.reviews()[0], "Add a retry.")
	})
	for name, damage := range map[string]func(string) error{
		"turns/*-*":   func(path string) error { return os.WriteFile(path, []byte(`{"Sessions": [`), 0o600) },
		"snapshots/*": os.RemoveAll,
	} {
		t.Run("damaged "+filepath.Dir(name), func(t *testing.T) {
			p := newProject(t)
			a := p.agent()
			a.Write("users.py", "users\n")
			a.prompt("Go.")
			files, _ := filepath.Glob(filepath.Join(strings.TrimPrefix(p.environ[1], "XDG_CACHE_HOME="), "mirror-mcp", name))
			testenv.Equal(t, "some files", len(files) > 0, true)
			for _, file := range files {
				testenv.Equal(t, "error", damage(file), nil)
			}
			testenv.Contains(t, a.edit("lib.py", bug("a")).stop().agent, "Fault a")
		})
	}
	t.Run("a broken index", func(t *testing.T) {
		a := newProject(t).agent()
		a.prompt("Go.")
		a.Write("lib.py", bug("a"), ".git/index", "broken")
		testenv.Contains(t, a.stop().user, "could not be read", "index")
		a.Remove(".git/index")
		a.Git("reset")
		a.prompt("Again.")
		testenv.Contains(t, a.stop().agent, "Fault a")
	})
	t.Run("a broken event, or wrong usage, wakes no one", func(t *testing.T) {
		for _, flag := range []string{"--log-level=info", "--bogus", "--deliver=never"} {
			got := testenv.Run(t, `{"hook_event_name": "Sto`, "hook", "--strategy=review", "--deliver=wake", flag)
			testenv.Equal(t, flag, [2]any{got.Status, got.Stdout}, [2]any{0, ""})
		}
	})
}

func TestCopilotsAgentPassesOnWhatItsUserCannotSee(t *testing.T) {
	a := newProject(t).agent()
	a.answer("", refuses)
	a.flags = []string{"--deliver=wake"}
	a.prompt("Go.")
	a.edit("lib.py", bug("a")).stop()
	event := transcripttest.Line(object{"hook_event_name": "UserPromptSubmit", "session_id": a.id, "timestamp": "2026-12-25T18:56:22Z", "cwd": a.Dir, "prompt": "Next."})
	got := testenv.Run(t, event, append(a.environ, "hook", "--strategy=review")...).Stdout
	testenv.Contains(t, got, `{"additionalContext":"mirror-mcp: the user cannot see these notes`, "the review failed")
}
