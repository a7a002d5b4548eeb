//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestTheWorkflowInTheDocsPassesActionlint(t *testing.T) {
	output(t, command(t, nil, "actionlint", write(t, t.TempDir(), "review.yml", recipe("name: Review"))))
}

func TestTheWorkflowInTheDocsCommentsOnceOnEachFinding(t *testing.T) {
	const filler = "a = 1\nb = 2\nc = 3\n"
	repo := testenv.NewRepo(t).Write("app/shop é.py", filler+"total = 1\n", "app/cart.py", filler+"pay(total)\n").Commit("Start")
	repo.Git("switch", "--create", "topic")
	repo.Write("app/shop é.py", filler+"total = {0}\n", "app/cart.py", filler+"pay(total)\nd = 4\n").Commit("Change")
	pr := openPullRequest(t, repo)

	pr.model.says("STANDS: yes", raising("{0} is a set, @someone", "total = {0}", "pay takes a number", "pay(total)"))
	testenv.Contains(t, pr.run(t, 3), "Review: flawed", "2 new")
	testenv.Equal(t, "comments", pr.places(), "app/cart.py:5 app/shop é.py:4")
	testenv.Contains(t, fmt.Sprint(pr.comments), "{0} is a set, `@someone`", "The fault is on another line.", "app/cart.py#L4")

	repo.Write("app/more.py", "e = 5\n").Commit("More")
	pr.model.says("STANDS: yes", raising())
	summary := pr.run(t, 3)
	testenv.Contains(t, summary, "2 still there")
	pr.key = "" // As for a fork.
	testenv.Contains(t, pr.run(t, 1), "Review: failed")
	testenv.Equal(t, "comments posted, and left", [2]int{pr.posted, len(pr.comments)}, [2]int{2, 2})

	id := regexp.MustCompile("(?s)pay takes.*?id `(\\w+)`").FindStringSubmatch(summary)[1]
	dismiss := regexp.MustCompile("npx .* findings dismiss [^`]*").FindString(read(testenv.Root(), "docs/gates.md"))
	pr.key, pr.steps = "dummy", slices.Insert(pr.steps, 0, reviewStep{Run: strings.Replace(dismiss, "ID", id, 1)})
	repo.Write("app/shop é.py", filler+"total = 0\n").Commit("Fix")
	pr.model.says("STANDS: no", raising())
	testenv.Contains(t, pr.run(t, 0), "Review: holds", "1 fixed")
	testenv.Equal(t, "comments", pr.places(), "")
}

// A pullRequest stands for GitHub: it runs the workflow's commands, and serves what reviewdog asks for.
type pullRequest struct {
	repo           testenv.Repo
	model          *gateModel
	api, home, key string
	steps          []reviewStep

	mu       sync.Mutex
	diff     string
	comments map[int]comment
	posted   int
}

type comment struct {
	ID   int    `json:"id"`
	Path string `json:"path"`
	Line int    `json:"line"`
	Body string `json:"body"`
}

func openPullRequest(t *testing.T, repo testenv.Repo) *pullRequest {
	pr := &pullRequest{repo: repo, model: newGateModel(t), home: t.TempDir(), key: "dummy", steps: reviewSteps(t), comments: map[int]comment{}}
	mux := http.NewServeMux()
	serve := func(pattern string, answer func(*http.Request) string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			pr.mu.Lock()
			defer pr.mu.Unlock()
			_, _ = io.WriteString(w, answer(r))
		})
	}
	serve("GET /repos/o/r", func(*http.Request) string { return `{"html_url": "https://example.com/o/r"}` })
	serve("GET /repos/o/r/pulls/1", func(*http.Request) string { return pr.diff })
	serve("GET /repos/o/r/pulls/1/comments", func(*http.Request) string { return toJSON(slices.Collect(maps.Values(pr.comments))) })
	serve("POST /repos/o/r/pulls/1/reviews", func(r *http.Request) string {
		var review struct{ Comments []comment }
		_ = json.NewDecoder(r.Body).Decode(&review)
		for _, c := range review.Comments {
			pr.posted++
			c.ID = pr.posted
			pr.comments[c.ID] = c
		}
		return "{}"
	})
	serve("DELETE /repos/o/r/pulls/comments/{id}", func(r *http.Request) string {
		delete(pr.comments, must(strconv.Atoi(r.PathValue("id"))))
		return ""
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	pr.api = server.URL
	return pr
}

func (pr *pullRequest) places() string {
	var places []string
	for _, c := range pr.comments {
		places = append(places, fmt.Sprint(c.Path, ":", c.Line))
	}
	return strings.Join(slices.Sorted(slices.Values(places)), " ")
}

// run runs the job in a new clone, whose home stands for the cache, and returns its summary. The review must exit as given.
func (pr *pullRequest) run(t *testing.T, status int) string {
	t.Helper()
	temp, clone, head := t.TempDir(), filepath.Join(pr.home, "work"), pr.repo.Git("rev-parse", "HEAD")
	defer os.RemoveAll(clone)
	pr.repo.Git("clone", ".", clone)
	pr.repo.Git("-C", clone, "switch", "--detach", head)
	pr.diff = pr.repo.Git("diff", "main...") + "\n"
	event := object{"repository": object{"owner": object{"login": "o"}, "name": "r"}, "pull_request": object{"number": 1, "head": object{"sha": head}}}
	env := []string{
		"HOME=" + pr.home, "RUNNER_TEMP=" + temp, "GITHUB_ACTIONS=true", "GITHUB_API_URL=" + pr.api, "GITHUB_EVENT_PATH=" + write(t, temp, "event.json", toJSON(event)),
		"GITHUB_BASE_REF=main", "GITHUB_STEP_SUMMARY=" + write(t, temp, "summary.md", ""), "BINARY=" + binary, "HTTPS_PROXY=" + pr.api, // Nothing leaves this machine.
	}
	if pr.key != "" {
		env = append(env, "OPENAI_BASE_URL="+pr.model.URL)
	}
	exits, expressions := 0, strings.NewReplacer("${{ secrets.OPENAI_API_KEY }}", pr.key)
	for _, step := range pr.steps {
		if step.Run == "" {
			continue
		}
		own := slices.Clone(env)
		for name, value := range step.Env {
			own = append(own, name+"="+expressions.Replace(value))
		}
		out, got := runIn(t, clone, own, "bash", "-ec", `npx() { "$BINARY" "${@:3}"; }; `+step.Run)
		if got != 0 && !strings.Contains(step.Run, "--fail-on") {
			t.Fatal(step.Run, out)
		}
		exits = max(exits, got)
	}
	testenv.Equal(t, "the review's exit status", exits, status)
	testenv.ValidateSARIF(t, []byte(read(temp, "review.sarif")))
	return read(temp, "summary.md")
}

type reviewStep struct {
	Run string
	Env map[string]string
}

func reviewSteps(t *testing.T) (steps []reviewStep) {
	testenv.Program(t, "reviewdog")
	text := output(t, command(t, nil, "ruby", "-ryaml", "-rjson", "-e", "puts YAML.load(ARGV[0])['jobs']['review']['steps'].to_json", recipe("name: Review")))
	if err := json.Unmarshal([]byte(text), &steps); err != nil {
		t.Fatal(err)
	}
	return steps
}
