package hook_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/toby/mirror-mcp/internal/cli"
	"github.com/toby/mirror-mcp/internal/hook/transcript/transcripttest"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// The hook's detached copy of itself is this binary.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "hook" {
		p := cli.Process{Args: os.Args[1:], Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
		if os.Getenv("NIL_STDIN") != "" {
			p.Stdin = nil
		}
		os.Exit(cli.Run(context.Background(), p))
	}
	m.Run()
}

type object = scripted.Object

// A project is a repository, a cache folder and a model. The model finds a fault in each line such as bug("a") that a change adds.
type project struct {
	testenv.Repo
	t       *testing.T
	model   *scripted.Endpoint
	environ []string
	// instead, if set, may answer in the model's place.
	instead atomic.Pointer[func(http.ResponseWriter, scripted.Request) bool]
}

const asksForReview, asksIfStillThere = "Review the work above", "Say only whether the fault is still there"

var (
	addedBug  = regexp.MustCompile(`(?m)^\+?(bug\("(\w+)"\))$`)
	longFile  = "old_fault()\n" + strings.Repeat("\ndef same():\n    pass\n", 40)
	findingID = regexp.MustCompile(`Finding (\w+),`)
)

func newProject(t *testing.T, variables ...string) *project {
	t.Parallel()
	p := &project{Repo: testenv.NewRepo(t).Write("app.py", longFile, "lib.py", "x = 1\n").Commit("Start"), t: t}
	p.model = testenv.Endpoint(t, p.respond)
	p.environ = append([]string{"PATH=" + os.Getenv("PATH"), "XDG_CACHE_HOME=" + t.TempDir(), "MIRROR_MODEL=openai/m", "MIRROR_BASE_URL=" + p.model.URL}, variables...)
	return p
}

func (p *project) respond(w http.ResponseWriter, r scripted.Request) {
	if instead := p.instead.Load(); instead != nil && (*instead)(w, r) {
		return
	}
	prompt, reply := r.Prompt(), "STANDS: yes"
	switch {
	case strings.Contains(prompt, asksForReview):
		findings := []object{}
		for _, bug := range addedBug.FindAllStringSubmatch(prompt, -1) {
			findings = append(findings, object{"title": "Fault " + bug[2], "detail": "It fails.", "severity": "high", "quote": bug[1]})
		}
		reply = transcripttest.Line(object{"findings": findings})
	case strings.Contains(prompt, "one and the same fault"):
		reply = "SAME: none"
	case strings.Contains(prompt, asksIfStillThere):
		name := regexp.MustCompile(`Fault (\w+)`).FindStringSubmatch(prompt)[1]
		if len(regexp.MustCompile(`(?m)^[+ ]?bug\("`+name+`"\)$`).FindAllString(prompt, -1)) < 2 { // One is the finding's quote.
			reply = "STANDS: no"
		}
	}
	scripted.Chats(reply)(w, r)
}

// answer has the model respond otherwise to the prompts that hold a text, until undo is called.
func (p *project) answer(text string, respond scripted.Responder) (undo func()) {
	p.instead.Store(new(func(w http.ResponseWriter, r scripted.Request) bool {
		if strings.Contains(r.Prompt(), text) {
			respond(w, r)
		}
		return strings.Contains(r.Prompt(), text)
	}))
	return func() { p.instead.Store(nil) }
}

// hold makes the next reviewer wait until it is released. reached is closed once it has been asked.
func (p *project) hold() (reached chan struct{}, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	p.instead.Store(new(func(_ http.ResponseWriter, r scripted.Request) bool {
		p.instead.Store(nil)
		close(reached)
		select {
		case <-released:
		case <-r.Context().Done():
		case <-p.t.Context().Done():
		}
		return false
	}))
	return reached, func() { close(released) }
}

// reviews returns the prompts that reviewers have had.
func (p *project) reviews() (prompts []string) {
	for _, r := range p.model.Requests() {
		if strings.Contains(r.Prompt(), asksForReview) {
			prompts = append(prompts, r.Prompt())
		}
	}
	return prompts
}

// changedLines returns what the reviewers were shown as added or removed, in order.
func (p *project) changedLines() string {
	lines := regexp.MustCompile(`(?m)^[+-][a-z<=>].*`).FindAllString(strings.Join(p.reviews(), "\n"), -1)
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

func (p *project) run(args ...string) testenv.Output {
	return testenv.Run(p.t, "", slices.Concat(p.environ, []string{"PWD=" + p.Dir}, args)...)
}

// An agent is one session of Claude Code's.
type agent struct {
	*project
	testenv.Repo
	id, transcript string
	flags          []string
}

func (p *project) agent(flags ...string) *agent {
	folder := p.t.TempDir()
	return &agent{p, p.Repo, filepath.Base(folder), filepath.Join(folder, "transcript.jsonl"), flags}
}

func (a *agent) record(line string) {
	file, _ := os.OpenFile(a.transcript, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	defer file.Close()
	if _, err := file.WriteString(line); err != nil {
		a.t.Error(err)
	}
}

// edit writes a file with a tool, so that the transcript shows it.
func (a *agent) edit(name, content string) *agent {
	a.Write(name, content)
	a.record(transcripttest.Edit(filepath.Join(a.Dir, name)))
	return a
}

// heard is what came of an event: the text for the agent, and that for the user.
type heard struct{ agent, user string }

func (a *agent) prompt(text string) heard {
	a.record(transcripttest.User(text))
	return a.send(a.t.Context(), object{"hook_event_name": "UserPromptSubmit", "prompt": text})
}

func (a *agent) stop() heard { return a.end(a.t.Context(), "Done.") }

func (a *agent) end(ctx context.Context, message string) heard {
	a.record(transcripttest.Say(message))
	return a.send(ctx, object{"hook_event_name": "Stop", "last_assistant_message": message})
}

// stopLater ends a turn in the background, as Claude Code does.
func (a *agent) stopLater(ctx context.Context) chan heard {
	done := make(chan heard, 1)
	go func() { done <- a.end(ctx, "Done.") }()
	return done
}

func (a *agent) send(ctx context.Context, event object) heard {
	event["session_id"], event["transcript_path"], event["cwd"] = a.id, a.transcript, a.Dir
	var stdout, stderr testenv.Buffer
	status := cli.Run(ctx, cli.Process{
		Args: append([]string{"hook", "--strategy=review"}, a.flags...), Environ: a.environ,
		Stdin: strings.NewReader(transcripttest.Line(event)), Stdout: &stdout, Stderr: &stderr,
	})
	if status == 2 && slices.Contains(a.flags, "--deliver=wake") && stdout.String() == "" {
		return heard{agent: stderr.String()}
	}
	var reply struct {
		Decision, Reason, SystemMessage string
		HookSpecificOutput              struct{ HookEventName, AdditionalContext string }
	}
	if out := stdout.String(); status != 0 || stderr.String() != "" || out != "" && json.Unmarshal([]byte(out), &reply) != nil {
		a.t.Errorf("status %d, stdout %q, stderr %q", status, out, &stderr)
	}
	if reply.Decision == "block" {
		return heard{reply.Reason, reply.SystemMessage}
	}
	if reply.HookSpecificOutput.HookEventName == event["hook_event_name"] {
		return heard{reply.HookSpecificOutput.AdditionalContext, reply.SystemMessage}
	}
	return heard{user: reply.SystemMessage}
}

func bug(name string) string { return fmt.Sprintf("bug(%q)\n", name) }

func silent(t *testing.T, what string, got heard) {
	t.Helper()
	testenv.Equal(t, what, got, heard{})
}
