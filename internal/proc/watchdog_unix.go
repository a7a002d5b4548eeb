//go:build unix

package proc

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// A watchdog is a second copy of this program, which runs while any child of ours does. If we are
// killed, its stdin closes, and it ends what we had started. Nothing else survives a SIGKILL.
type watchdog struct {
	cmd   *exec.Cmd
	stdin io.WriteCloser
	users int
}

// A childEvent tells the watchdog that a child has started, or ended.
type childEvent struct {
	PID       int
	Temporary []string
	Ended     bool
}

const watchdogName = "mirror-mcp-watchdog"

// This is here and not in main, so that whatever binary holds this package can be its own watchdog.
func init() {
	if os.Args[0] == watchdogName {
		watch(os.Stdin)
		os.Exit(0)
	}
}

// watch follows the events until they end, which means that we were killed.
func watch(stdin io.Reader) {
	running := map[int][]string{}
	for decoder := json.NewDecoder(stdin); ; {
		var c childEvent
		if decoder.Decode(&c) != nil {
			break
		}
		if running[c.PID] = c.Temporary; c.Ended {
			delete(running, c.PID)
		}
	}
	for pid, temporary := range running {
		killTree(pid)
		for _, folder := range temporary {
			_ = os.RemoveAll(folder)
		}
	}
}

var (
	watchdogLock sync.Mutex
	current      *watchdog
)

// acquireWatchdog returns the watchdog, which the caller must release. If none can start, children run without.
func acquireWatchdog() *watchdog {
	watchdogLock.Lock()
	defer watchdogLock.Unlock()
	if current == nil {
		path, _ := os.Executable()
		cmd := &exec.Cmd{Path: path, Args: []string{watchdogName}, Env: []string{}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
		current = &watchdog{cmd: cmd}
		if stdin, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
			current.stdin = stdin
		}
	}
	current.users++
	return current
}

func (w *watchdog) send(c childEvent) {
	if w.stdin != nil {
		_ = json.NewEncoder(w.stdin).Encode(c)
	}
}

func (w *watchdog) release() {
	watchdogLock.Lock()
	defer watchdogLock.Unlock()
	if w.users--; w.users > 0 {
		return
	}
	if current = nil; w.stdin != nil {
		_ = w.stdin.Close()
		_ = w.cmd.Process.Kill() // It has nothing left to watch.
		_ = w.cmd.Wait()
	}
}
