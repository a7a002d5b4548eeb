//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestPreCommit(t *testing.T) {
	model := newGateModel(t)
	config := strings.NewReplacer("https://github.com/toby/mirror-mcp", copyOfTree(t), "cli/claude", "openai/m").Replace(recipe("repos:"))
	repo := testenv.NewRepo(t).Write(".pre-commit-config.yaml", config, "shop.py", "total = 1\n", "auth.py", "check(user)\n").Commit("Start")
	env := []string{"HOME=" + t.TempDir(), "OPENAI_BASE_URL=" + model.URL, "GOPROXY=off"}
	for _, name := range []string{"GOMODCACHE", "GOCACHE"} { // It builds the hook.
		env = append(env, name+"="+strings.TrimSpace(output(t, command(t, nil, "go", "env", name))))
	}
	if out, status := runIn(t, repo.Dir, env, "pre-commit", "install", "--install-hooks"); status != 0 {
		t.Fatal(out)
	}
	commit := func(flag string, want int, says ...string) {
		t.Helper()
		out, status := runIn(t, repo.Dir, env, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message=More", flag)
		testenv.Equal(t, out, status, want)
		testenv.Contains(t, out, says...)
	}

	commit("--amend", 0, "Passed", "There is no change")
	testenv.Equal(t, "calls for an empty amend", len(model.Requests()), 0)

	repo.Write("shop.py", "total = 2\n")
	model.says("STANDS: unsure", raising("the total is wrong", "total = 2"))
	commit("--all", 0, "Passed", "shop.py:1: high: the total is wrong", "verdict: uncertain")

	repo.Git("rm", "auth.py")
	model.says("STANDS: yes", raising("no one is checked", "check(user)"))
	commit("--quiet", 1, "Failed", "auth.py:1: high: no one is checked", "verdict: flawed")
}
