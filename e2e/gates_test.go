//go:build e2e

package e2e

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// recipe returns the block of YAML in docs/gates.md that starts so.
func recipe(start string) string {
	return regexp.MustCompile("(?s)```yaml\n(" + start + ".*?)```").FindStringSubmatch(read(testenv.Root(), "docs/gates.md"))[1]
}

// A gateModel gives each step of a review the reply that a test has set for it.
type gateModel struct {
	*scripted.Endpoint
	replies atomic.Pointer[[2]string]
}

func newGateModel(t *testing.T) *gateModel {
	m := new(gateModel)
	m.Endpoint = testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) {
		switch replies := m.replies.Load(); {
		case strings.Contains(r.Prompt(), "SAME:"):
			scripted.Chats("SAME: none")(w, r)
		case strings.Contains(r.Prompt(), "STANDS:"):
			scripted.Chats(replies[1])(w, r)
		default:
			scripted.Chats(replies[0])(w, r)
		}
	})
	return m
}

// says sets what a check replies, and what each reviewer does.
func (m *gateModel) says(check, review string) { m.replies.Store(&[2]string{review, check}) }

// raising returns a reviewer's reply, given as title, quote, title, quote.
func raising(pairs ...string) string {
	findings := []object{}
	for i := 0; i < len(pairs); i += 2 {
		findings = append(findings, object{"title": pairs[i], "severity": "high", "quote": pairs[i+1]})
	}
	return toJSON(object{"findings": findings})
}

// runIn runs a program with no variables but PATH and those given. It returns all that it printed, and its exit status.
func runIn(t *testing.T, folder string, env []string, program string, args ...string) (string, int) {
	t.Helper()
	cmd := command(t, nil, program, args...)
	cmd.Dir, cmd.Env = folder, append([]string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}, env...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}
