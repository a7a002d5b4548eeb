package eval_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/cli"
	"github.com/toby/mirror-mcp/internal/eval"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// An output is what came of mirror-mcp eval --json.
type output struct {
	eval.Table
	status         int
	stdout, stderr string
}

func measure(ctx context.Context, api *scripted.Endpoint, dir string, args ...string) (o output) {
	var stdout, stderr bytes.Buffer
	o.status = cli.Run(ctx, cli.Process{
		Args: append([]string{"eval", "--json", "--model=openai/m"}, args...), Dir: dir,
		Environ: []string{"OPENAI_BASE_URL=" + api.URL}, Stdout: &stdout, Stderr: &stderr,
	})
	o.stdout, o.stderr = stdout.String(), stderr.String()
	_ = json.Unmarshal(stdout.Bytes(), &o.Table)
	return o
}

// figure returns the strategy's figure and the baseline's.
func (o output) figure(t *testing.T, name string) [2]float64 {
	t.Helper()
	if len(o.Columns) != 2 || o.Columns[0].Figures[name] == nil {
		t.Fatalf("no %s in %s%s", name, o.stdout, o.stderr)
	}
	return [2]float64{o.Columns[0].Figures[name].Value, o.Columns[1].Figures[name].Value}
}

// answers serves a model. A prompt that holds a text gets the reply after it, and any other the last.
func answers(t *testing.T, rules ...string) *scripted.Endpoint {
	return testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) {
		rules := rules
		for len(rules) > 2 && !strings.Contains(r.Prompt(), rules[0]) {
			rules = rules[2:]
		}
		scripted.Chats(rules[min(1, len(rules)-1)])(w, r)
	})
}

func save(t *testing.T, lines ...string) string {
	path := filepath.Join(t.TempDir(), "cases.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func findingReply(severity, quote string) string {
	reply, _ := json.Marshal(scripted.Object{"findings": []scripted.Object{{"title": "A fault", "severity": severity, "quote": quote}}})
	return string(reply)
}
