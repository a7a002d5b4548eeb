package history_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/cli"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// TestMain lets the test binary be the program, for tests that need real processes.
func TestMain(m *testing.M) {
	if os.Getenv("BE_MAIN") != "" {
		dir, _ := os.Getwd()
		os.Exit(cli.Run(context.Background(), cli.Process{Dir: dir, Args: os.Args[1:], Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
	}
	os.Exit(m.Run())
}

const (
	sound  = "def take(stock, n):\n    log(stock)\n    return stock\n"
	faulty = "def take(stock, n):\n    log(stock)\n    return stock - n\n"
	fixed  = "def take(stock, n):\n    log(stock)\n    return max(0, stock - n - 0)\n"
)

// raises is a reviewer's reply, from a title, a file and a quote for each finding.
func raises(parts ...string) string {
	findings := []scripted.Object{}
	for f := range slices.Chunk(parts, 3) {
		findings = append(findings, scripted.Object{"title": f[0], "detail": "Of " + f[0] + ".", "severity": "high", "file": f[1], "quote": f[2]})
	}
	data, _ := json.Marshal(scripted.Object{"findings": findings})
	return string(data)
}

var negative = raises("Negative", "stock.py", "return stock - n\n")

// A model answers each kind of call. By default it raises nothing, merges nothing and confirms all.
type model struct {
	// needs, if set, is looked up before raising.
	needs, raises, same, stands string
	// during, if set, runs while a check waits for its reply.
	during func()
}

func (m model) reply(prompt string) string {
	switch {
	case strings.Contains(prompt, "STANDS:"):
		if m.during != nil {
			m.during()
		}
		return "Because.\nSTANDS: " + cmp.Or(m.stands, "yes")
	case strings.Contains(prompt, "SAME:"):
		return "SAME: " + cmp.Or(m.same, "none")
	case m.needs != "" && !strings.Contains(prompt, `path="`+m.needs+`"`):
		return "NEED: " + m.needs
	}
	return cmp.Or(m.raises, raises())
}

// A project is a repository whose uncommitted change has a fault in stock.py.
type project struct {
	testenv.Repo
	t     *testing.T
	cache string
}

func newProject(t *testing.T) project {
	t.Parallel()
	repo := testenv.NewRepo(t).Write("stock.py", sound, "caller.py", "take(1, 2)\n", "other.py", "x = 1\n").Commit("Start").Write("stock.py", faulty)
	return project{repo, t, t.TempDir()}
}

func (p project) at(dir string) project {
	p.Dir = dir
	return p
}

func (p project) environ() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "PWD=" + p.Dir, "XDG_CACHE_HOME=" + p.cache}
}

func (p project) file() string { return filepath.Join(p.Dir, ".git", "mirror-mcp", "findings.tsv") }

func (p project) run(args ...string) testenv.Output {
	return testenv.Run(p.t, "", append(p.environ(), args...)...)
}

// A reviewed is a result, and the prompts that it took.
type reviewed struct {
	scripted.Outcome
	prompts []string
}

func (p project) review(m model, args ...string) (r reviewed) {
	p.t.Helper()
	api := testenv.Endpoint(p.t, func(w http.ResponseWriter, r scripted.Request) { scripted.Chats(m.reply(r.Prompt()))(w, r) })
	r.Outcome = p.run(append([]string{"review", "--format=json", "--reviewers=1", "--model=openai/m", "--base-url", api.URL}, args...)...).Outcome()
	if r.Failure() != "" {
		p.t.Fatal(r.Failure())
	}
	for _, request := range api.Requests() {
		r.prompts = append(r.prompts, request.Prompt())
	}
	return r
}

// raise has a review raise the fault, and returns its id.
func (p project) raise(args ...string) string {
	p.t.Helper()
	got := p.review(model{raises: negative}, args...)
	if len(got.Findings) != 1 {
		p.t.Fatalf("want one finding, got %+v", got.Outcome)
	}
	return got.Findings[0].ID
}

// states sums a result up as "title state file:line", and the closed as "title state".
func states(o scripted.Outcome) string {
	var all []string
	for _, f := range o.Findings {
		all = append(all, fmt.Sprintf("%s %s %s:%d", f.Title, f.State, f.File, f.Line))
	}
	for _, c := range o.Closed {
		all = append(all, c.Title+" "+c.State)
	}
	return strings.Join(all, "; ")
}

func (r reviewed) shows(t *testing.T, want string) {
	t.Helper()
	testenv.Equal(t, "result", states(r.Outcome), want)
}

func (p project) findings(args ...string) (o scripted.Outcome) {
	p.t.Helper()
	out := p.run(append([]string{"findings", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(out.Stdout), &o.Findings); err != nil {
		p.t.Fatalf("findings: %v\n%s", err, out.Stderr)
	}
	return o
}

func (p project) lists(want string, args ...string) {
	p.t.Helper()
	testenv.Equal(p.t, "findings", states(p.findings(args...)), want)
}

func (p project) dismiss(id string, more ...string) {
	p.t.Helper()
	if out := p.run(append([]string{"findings", "dismiss", id, "It is meant."}, more...)...); out.Status != 0 {
		p.t.Error(out.Stderr)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
