package sandbox_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/toby/mirror-mcp/internal/sandbox"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// sleeper returns a command that leaves its session and sleeps, and a way to tell whether that is running.
func sleeper() (command string, running func() bool) {
	seconds := fmt.Sprintf("30.%d", time.Now().UnixNano())
	return "setsid sleep " + seconds + " >/dev/null 2>&1 &\nuntil grep -qx sleep /proc/$!/comm; do :; done\n", func() bool {
		commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, file := range commands {
			if line, _ := os.ReadFile(file); string(line) == "sleep\x00"+seconds+"\x00" {
				return true
			}
		}
		return false
	}
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for patience := time.Now().Add(20 * time.Second); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(patience) {
			t.Fatal("never saw", what)
		}
	}
}

func TestNothingOutlivesTheScript(t *testing.T) {
	sleep, running := sleeper()
	newProject(t).prints(sleep+"echo started", "started\n")
	testenv.Equal(t, "running", running(), false)
}

func TestNothingOutlivesACancelledRun(t *testing.T) {
	p := newProject(t)
	sleep, running := sleeper()
	ctx, cancel := context.WithCancel(t.Context())
	s, ended := p.open(), make(chan error, 1)
	go func() { _, err := s.Run(ctx, p.snapshot.Work, sleep+"wait"); ended <- err }()
	await(t, "the script start", running)
	cancel()
	testenv.Equal(t, "error", <-ended, context.Canceled)
	testenv.Equal(t, "running", running(), false)
}

func TestNothingOutlivesOurOwnKill(t *testing.T) {
	p := newProject(t)
	sleep, running := sleeper()
	ours := exec.Command(os.Args[0], "probe", "review", p.Dir, sleep+"wait")
	ours.Env = p.Environ
	testenv.Spawn(t, ours)
	await(t, "the script start", running)
	must(t, ours.Process.Signal(syscall.SIGKILL))
	await(t, "the script end", func() bool { return !running() })
	p.prints("cat README", "A project.\n")
}

func TestAnEditWhileAScriptRunsIsNotSeen(t *testing.T) {
	p := newProject(t, ".gitignore", "/build\n", "in place", "committed", "replaced", "committed")
	p.Write("in place", "snapshot ", "build/out", "")
	sleep, running := sleeper()
	s, output := p.open(), make(chan string, 1)
	go func() {
		result, _ := s.Run(t.Context(), p.snapshot.Work, sleep+`until [ -s build/out ]; do sleep 0.01; done; cat "in place" replaced`)
		output <- result.Output
	}()
	await(t, "the script start", running)
	p.Remove("replaced")
	p.Write("in place", "later", "replaced", "later", "build/out", "go on")
	testenv.Equal(t, "what it read", <-output, "snapshot committed")
}

func TestAScriptThatJustPassesALimitIsStopped(t *testing.T) {
	const sleepers = `for i in $(seq %d); do sleep %s & done; wait`
	for _, c := range []struct {
		limit        string
		lower        func(*sandbox.Limits)
		within, past string
	}{
		{"2s", func(l *sandbox.Limits) { l.Time = 2 * time.Second }, "sleep 0.1", "sleep 2.5"},
		{"200 MiB of memory", func(l *sandbox.Limits) { l.Memory = 200 << 20 }, "PROBE hold 30 200ms", "PROBE hold 105 20s & PROBE hold 105 20s"},
		{"8 processes", func(l *sandbox.Limits) { l.Processes = 8 }, fmt.Sprintf(sleepers, 7, "0.2"), fmt.Sprintf(sleepers, 8, "20")},
		{"1 KiB of output", func(l *sandbox.Limits) { l.Output = 1 << 10 }, "printf %1024s", "printf %1000s; printf %25s >&2"},
		{"4 MiB written", func(l *sandbox.Limits) { l.Written = 4 << 20 }, "head -c 3M /dev/zero >big",
			"for f in big ~/big /tmp/big /dev/shm/big; do head -c 1M /dev/zero >$f; done"},
	} {
		t.Run(c.limit, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			c.lower(&p.Limits)
			fill := strings.NewReplacer("PROBE ", p.probe())
			testenv.Equal(t, "status within the limit", p.run(fill.Replace(c.within)+"; exit 42").Status, 42)
			past := p.run(fill.Replace(c.past) + "; exit 42")
			testenv.Equal(t, "status past the limit", past.Status, -1)
			testenv.Contains(t, past.Output, "the script was stopped at the limit of "+c.limit)
		})
	}
}

func TestOnlyTheEndOfTheOutputIsKept(t *testing.T) {
	got := newProject(t).run(`printf 'first%4000s' last`).Output
	testenv.Equal(t, "output", got, strings.Repeat(" ", 3996)+"last")
}

func TestAProjectThatHoldsTheHomeOrCacheFolderIsRefused(t *testing.T) {
	p := newProject(t)
	p.Environ = append(p.Environ, "XDG_CACHE_HOME="+filepath.Join(p.Dir, ".cache"))
	_, err := p.open().Run(t.Context(), p.snapshot.Work, "true")
	testenv.Contains(t, fmt.Sprint(err), "the cache folder lies in the project")
	p.Environ = append(p.Environ, "HOME="+p.Dir)
	_, err = p.tryOpen(t.Context())
	testenv.Contains(t, fmt.Sprint(err), "the project holds the home folder")
}
