package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/text"
)

// opening runs first in the sandbox. It says on descriptor 4 that all is in place, and waits until it is watched.
const opening = `xargs -0 rm -f -- <` + ours + `/placeholders && ulimit -c 0 && echo >&4 && read -r _ && exec /bin/sh ` + ours + `/script.sh </dev/null 4>&-`

// An overLimit is the limit that a script passed.
type overLimit string

func (l overLimit) Error() string { return "the script was stopped at the limit of " + string(l) }

// execute runs the script that the mounts hold, until it ends or passes a limit.
func (s *Sandbox) execute(ctx context.Context, mounts []mount) (Result, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(s.Limits.Time, func() { stop(overLimit(s.Limits.Time.String())) }).Stop()

	mounts = arrange(mounts)
	cmd := exec.Command(s.bwrap, slices.Concat(isolation(), []string{"--info-fd", "3", "--seccomp", "5", "--perms", "1777", "--dir", "/tmp"}, arguments(mounts),
		[]string{"--dir", s.home, "--chdir", s.root, "/bin/sh", "-c", opening})...)
	out := &output{limit: s.Limits.Output, stop: stop}
	// A script can read the variables of bubblewrap itself, so that has none of the user's either.
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = "/", s.environ(), out, out, time.Second
	started, err := start(running, cmd)
	if err != nil {
		return Result{}, failure.New("bubblewrap did not start", "%v", err)
	}
	defer started.close()

	w, err := started.watch(mounts)
	if err != nil {
		started.kill()
		_ = cmd.Wait()
		if running.Err() == nil {
			return Result{}, failure.New("the sandbox could not be set up", "%s", text.OneLine(cmp.Or(out.end(""), err.Error()), 500))
		}
	} else {
		defer w.close()
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		w.until(ended, s.Limits, stop)
	}
	if limit, ok := errors.AsType[overLimit](context.Cause(running)); ok {
		return Result{-1, out.end("\nmirror-mcp: " + limit.Error() + "\n")}, nil
	}
	return Result{cmd.ProcessState.ExitCode(), out.end("")}, context.Cause(ctx)
}

// A child is a bubblewrap whose script has not yet been let go.
type child struct {
	info, ready *os.File
	proceed     io.WriteCloser
	kill        func()
}

// start gives bubblewrap its descriptors 3, 4 and 5, and none that we inherited.
func start(ctx context.Context, cmd *exec.Cmd) (c child, err error) {
	filter, err := filterFile()
	if err = cmp.Or(err, closeInheritedOnExec()); err != nil {
		return c, err
	}
	defer filter.Close()
	info, theirInfo, infoErr := os.Pipe()
	ready, theirReady, readyErr := os.Pipe()
	defer theirInfo.Close()
	defer theirReady.Close()
	proceed, err := cmd.StdinPipe()
	c, cmd.ExtraFiles = child{info, ready, proceed, nil}, []*os.File{theirInfo, theirReady, filter}
	if err = cmp.Or(infoErr, readyErr, err); err == nil {
		c.kill, err = proc.Start(ctx, cmd)
	}
	if err != nil {
		_, _ = info.Close(), ready.Close()
	}
	return c, err
}

func (c child) close() {
	c.kill()
	_, _ = c.info.Close(), c.ready.Close()
}

// watch waits for the sandbox to be set up, and lets the script go once it can be seen.
func (c child) watch(mounts []mount) (*watcher, error) {
	var info struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(c.info).Decode(&info); err != nil {
		return nil, err
	}
	if _, err := c.ready.Read(make([]byte, 1)); err != nil {
		return nil, err
	}
	w, err := newWatcher(fmt.Sprintf("/proc/%d/root", info.PID), mounts)
	if err == nil {
		_, _ = io.WriteString(c.proceed, "\n") // If it was killed meanwhile, waiting for it says so.
	}
	return w, err
}
