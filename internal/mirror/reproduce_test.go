package mirror_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// A provable is a project whose uncommitted change makes double.sh add one.
type provable struct {
	testenv.Repo
	// environ is in the form that testenv takes.
	environ []string
	t       *testing.T
}

func newProvable(t *testing.T) provable {
	r := testenv.NewRepo(t).Write("double.sh", "echo $(($1 * 2))\n").Commit("Start").Write("double.sh", "echo $(($1 * 2 + 1))\n")
	return provable{r, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "PWD=" + r.Dir}, t}
}

const showsTheFault = `got=$(sh double.sh 2); echo "want 4, got $got"; [ "$got" = 4 ] || exit 42` + "\n"

// provingReply raises the fault, confirms it, and writes the script.
func provingReply(prompt, script string) string {
	switch {
	case strings.Contains(prompt, "SCRIPT:"):
		return "SCRIPT:\n```sh\n" + script + "```"
	case strings.Contains(prompt, "STANDS:"):
		return "STANDS: yes"
	case strings.Contains(prompt, "SAME:"):
		return "SAME: none"
	}
	return `{"findings": [{"title": "It adds one", "detail": "2 gives 5.", "severity": "high", "file": "double.sh", "quote": "echo $(($1 * 2 + 1))"}]}`
}

// command runs one with a model that writes the script. Leading words may be variables.
func (p provable) command(script, stdin string, words ...string) testenv.Output {
	api := testenv.Endpoint(p.t, func(w http.ResponseWriter, r scripted.Request) {
		scripted.Chats(provingReply(r.Prompt(), script))(w, r)
	})
	return testenv.Run(p.t, stdin, slices.Concat(p.environ, []string{"OPENAI_BASE_URL=" + api.URL, "MIRROR_MODEL=openai/m", "MIRROR_REVIEWERS=1"}, words)...)
}

func (p provable) review(script string, words ...string) scripted.Outcome {
	return p.command(script, "", append(words, "--format=json")...).Outcome()
}

// proofOf returns the one finding's status, and how its script ran.
func proofOf(t *testing.T, o scripted.Outcome) string {
	t.Helper()
	if len(o.Findings) != 1 {
		t.Fatalf("want one finding in %+v", o)
	}
	if run := o.Findings[0].Reproduction; run != nil {
		return strings.TrimSpace(o.Findings[0].Status + " " + run.After + " " + run.Before)
	}
	return o.Findings[0].Status
}

func TestAScriptsStatusDecidesWhatItShows(t *testing.T) {
	testenv.Bubblewrap(t)
	for script, want := range map[string]string{
		showsTheFault: "confirmed fails passes",
		"exit 42\n":   "confirmed fails fails",
		"exit 0\n":    "unconfirmed passes",
		"exit 1\n":    "confirmed broken",
		"if then\n":   "confirmed broken",
	} {
		got := newProvable(t).review(script, "review", "--reproduce")
		testenv.Equal(t, script, proofOf(t, got), want)
		testenv.Equal(t, "script", got.Findings[0].Reproduction.Script, script)
		testenv.Equal(t, "warnings", got.Warnings(), "")
	}
}

func TestOnlyTheOperatorTurnsProofOn(t *testing.T) {
	testenv.Bubblewrap(t)
	testenv.Equal(t, "by default", proofOf(t, newProvable(t).review(showsTheFault, "review")), "confirmed")
	got := newProvable(t).review(showsTheFault, "MIRROR_REPRODUCE=true", "review")
	testenv.Equal(t, "by its variable", proofOf(t, got), "confirmed fails passes")
	testenv.Equal(t, "output", got.Findings[0].Reproduction.Output, "want 4, got 5\n")

	p := newProvable(t)
	host := &scripted.Host{Version: scripted.Newer, Sample: func(s scripted.Sampling) any { return scripted.Says(provingReply(s.Text(), showsTheFault)) }}
	testenv.Serve(t, host, p.environ...)
	got = host.Reflect(t.Context(), object{"question": "Right?", "strategy": "review", "diff": "HEAD", "reproduce": true})
	testenv.Lacks(t, string(got.Last.Raw), "reproduction")
}

func TestFilesAloneHaveNoBase(t *testing.T) {
	testenv.Bubblewrap(t)
	got := newProvable(t).command(showsTheFault, "", "reflect", "Right?", "--strategy=review", "--file=double.sh", "--reproduce", "--json").Outcome()
	testenv.Equal(t, "proof", proofOf(t, got), "confirmed fails")
}

func TestAScriptPastALimitLeavesTheReviewIntact(t *testing.T) {
	testenv.Bubblewrap(t)
	for script, limit := range map[string]string{"sleep 5; exit 0\n": "limit of 300ms", "head -c 1048577 /dev/zero | tr '\\0' x\n": "limit of 1 MiB of output"} {
		timeout := map[bool]string{true: "300ms", false: "1m"}[strings.Contains(script, "sleep")]
		got := newProvable(t).review(script, "review", "--reproduce", "--reproduce-timeout", timeout)
		testenv.Equal(t, script, got.Verdict+" "+proofOf(t, got), "flawed confirmed broken")
		testenv.Contains(t, got.Findings[0].Reproduction.Output, limit)
	}
}

func TestTheDeadlineEndsAScript(t *testing.T) {
	testenv.Bubblewrap(t)
	got := newProvable(t).review("sleep 30; exit 0\n", "review", "--reproduce", "--deadline=3s")
	testenv.Equal(t, "proof", proofOf(t, got), "confirmed broken")
	testenv.Contains(t, got.Warnings(), "a script could not be run to its end: the deadline of 3s passed")
}

func TestAReplayRunsNoScriptTwiceAndTheResultStaysSmall(t *testing.T) {
	testenv.Bubblewrap(t)
	const noisy = "cat /proc/sys/kernel/random/uuid >/tmp/id; seq 5000; printf '\\377'; cat /tmp/id; "
	p, first := newProvable(t), ""
	host := &scripted.Host{Version: scripted.Newer, Sample: func(s scripted.Sampling) any {
		if _, output, retry := strings.Cut(s.Text(), "5000\n?"); retry {
			first = output[:36]
			return scripted.Says("I cannot do better.")
		}
		return scripted.Says(provingReply(s.Text(), noisy+"exit 1 #"+strings.Repeat(" and so on", 900)+"\n"))
	}}
	testenv.Serve(t, host, append(p.environ, "--reproduce")...)
	got := host.Reflect(t.Context(), object{"question": "Right?", "strategy": "review", "diff": "HEAD"})
	testenv.Equal(t, "proof", proofOf(t, got), "confirmed broken")
	testenv.Equal(t, "the retry was shown an id", len(first), 36)
	testenv.Contains(t, got.Findings[0].Reproduction.Output, first)
	testenv.Equal(t, "fits", len(got.Last.Content[0].Text) <= 8000, true)
}

func TestWithNoUsableSandboxNothingRunsAndAWarningNamesTheFix(t *testing.T) {
	testenv.Bubblewrap(t)
	bin, ran := testenv.NewRepo(t), filepath.Join(t.TempDir(), "ran")
	bin.Link("git", testenv.Program(t, "git"))
	for _, c := range []struct{ bwrap, want string }{
		{"", "bwrap is not on PATH, outside the project; install bubblewrap 0.11 or later"},
		{"echo bubblewrap 0.9.0", "is too old (bubblewrap 0.9.0); install bubblewrap 0.11 or later"},
		{`[ $1 = --version ] && echo bubblewrap 0.11.0 && exit; echo no namespaces; exit 1`, "user namespaces, which a container, or AppArmor as on Ubuntu, must allow; no namespaces"},
	} {
		if c.bwrap != "" {
			bin.Write("bwrap", "#!/bin/sh\n"+c.bwrap+"\n")
		}
		p := newProvable(t)
		p.Write(".git/info/exclude", "bin\n", "bin/bwrap", "#!/bin/sh\necho >"+ran+"\necho bubblewrap 0.11.0\n")
		p.environ[0] = "PATH=" + filepath.Join(p.Dir, "bin") + ":bin:" + bin.Dir
		got := p.review("echo >"+ran+"\n", "review", "--reproduce")
		testenv.Equal(t, "finding", proofOf(t, got), "confirmed")
		testenv.Contains(t, got.Warnings(), "no finding was proved by running", c.want)

		optional, needed := p.command("", "", "doctor"), p.command("", "", "doctor", "--reproduce")
		testenv.Contains(t, optional.Stdout, "skip    sandbox: only --reproduce needs one", c.want)
		testenv.Contains(t, needed.Stdout, "broken  sandbox: ", c.want)
		testenv.Equal(t, "doctor's statuses", [2]int{optional.Status, needed.Status}, [2]int{0, 1})
		if _, err := os.Stat(ran); err == nil {
			t.Error("the script, or the project's own bwrap, was run")
		}
	}
	testenv.Contains(t, newProvable(t).command("", "", "doctor", "--reproduce").Stdout, "ok      sandbox: bubblewrap ")
}

func TestWorkThatIsNoSnapshotIsNotRun(t *testing.T) {
	p := newProvable(t)
	pasted := p.command("exit 0\n", p.Git("diff")+"\n", "review", "-", "--reproduce", "--format=json").Outcome()
	testenv.Equal(t, "pasted", proofOf(t, pasted), "confirmed")
	testenv.Contains(t, pasted.Warnings(), "a pasted diff may not be the code that is on disk")

	if err := os.RemoveAll(filepath.Join(p.Dir, ".git")); err != nil {
		t.Fatal(err)
	}
	loose := p.review("exit 0\n", "review", "double.sh", "--reproduce")
	testenv.Equal(t, "outside a repository", proofOf(t, loose), "confirmed")
	testenv.Contains(t, loose.Warnings(), "a script runs on a snapshot of a git repository")
}

func TestSandboxReadTakesWhatExists(t *testing.T) {
	p := newProvable(t)
	wrong := p.command("", "", "review", "--sandbox-read=nowhere")
	testenv.Equal(t, "status", wrong.Status, 2)
	testenv.Contains(t, wrong.Stderr, `--sandbox-read: "nowhere" is not a file or folder`)

	testenv.Bubblewrap(t)
	p.In("../a, b").Write("data", "from outside\n")
	got := p.review("cat '../a, b/data'; exit 42\n", "MIRROR_SANDBOX_READ=../a, b", "review", "--reproduce")
	encoded, _ := json.Marshal(got.Findings)
	testenv.Contains(t, string(encoded), `"from outside\n"`)
}

func TestTheHookGivesTheAgentAProof(t *testing.T) {
	testenv.Bubblewrap(t)
	p := newProvable(t)
	hook := func(name string) string {
		event, _ := json.Marshal(object{"hook_event_name": name, "session_id": "1", "cwd": p.Dir, "prompt": "Double it.", "last_assistant_message": "Done."})
		return p.command(showsTheFault, string(event), "hook", "--strategy=review", "--reproduce").Stdout
	}
	p.Git("stash")
	hook("UserPromptSubmit")
	p.Git("stash", "pop")
	testenv.Contains(t, hook("Stop"), `"block"`, "sh double.sh 2", "want 4, got 5")
}

func TestEvalRunsScriptsOnTheCodeAsItThenWas(t *testing.T) {
	testenv.Bubblewrap(t)
	p := newProvable(t)
	p.Commit("Double faster").Write("double.sh", "echo $(($1 + $1))\n").Commit("Fix the doubling")
	var retries testenv.Buffer
	api := testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) {
		if _, output, ok := strings.Cut(r.Prompt(), "<its_output"); ok {
			_, _ = retries.Write([]byte(output))
		}
		scripted.Chats(provingReply(r.Prompt(), "echo gives $(sh double.sh 2); exit 1\n"))(w, r)
	})
	testenv.Run(t, "", append(p.environ, "eval", "--git=1", "--reproduce", "--model=openai/m", "--base-url", api.URL)...)
	testenv.Contains(t, retries.String(), "gives 5")
}
