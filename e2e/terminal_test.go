//go:build hosts

package e2e

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/toby/mirror-mcp/internal/testenv"
)

// A terminal is a host as a person uses it, in tmux.
type terminal struct {
	box *sandbox
	t   *testing.T
}

// open runs a command line in a new window.
func (term *terminal) open(line string) {
	output(term.t, term.tmux("new-session", "-d", "-x", "400", "-y", "150", line))
	term.t.Cleanup(term.quit)
}

func (term *terminal) tmux(args ...string) *exec.Cmd {
	return term.box.shell(term.t, `exec "$@"`, append([]string{testenv.Program(term.t, "tmux"), "-S", term.box.home + "/tmux"}, args...)...)
}

func (term *terminal) screen() string {
	screen, _ := term.tmux("capture-pane", "-p", "-J", "-S", "-").Output() // There is none once it has quit.
	return strings.Join(strings.Fields(string(screen)), " ")
}

// await waits for something that the host does in its own time, and says yes if it asks to trust the folder.
func (term *terminal) await(what string, done func() bool) {
	term.t.Helper()
	for limit := time.Now().Add(2 * time.Minute); !done(); time.Sleep(300 * time.Millisecond) {
		screen := term.screen()
		if time.Now().After(limit) {
			term.t.Fatalf("waited in vain for %s:\n%s", what, screen)
		}
		if strings.Contains(screen, "1. Trust and continue") || strings.Contains(screen, "Confirm folder trust") {
			output(term.t, term.tmux("send-keys", "Enter"))
		}
	}
}

func (term *terminal) awaitText(text string) {
	term.t.Helper()
	term.await(text, func() bool { return strings.Contains(term.screen(), text) })
}

// send types a prompt.
func (term *terminal) send(prompt string) {
	term.t.Helper()
	output(term.t, term.tmux("send-keys", "-l", prompt))
	term.awaitText(prompt)
	time.Sleep(500 * time.Millisecond) // Sooner, it is taken for part of a paste.
	output(term.t, term.tmux("send-keys", "Enter"))
}

// quit closes the terminal's window.
func (term *terminal) quit() { _ = term.tmux("kill-server").Run() }
