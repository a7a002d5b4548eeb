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
	"strings"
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
	cmd := exec.Command(s.bwrap, slices.Concat(isolation(), []string{"--info-fd", "3", "--perms", "1777", "--dir", "/tmp"}, arguments(mounts),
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

func start(ctx context.Context, cmd *exec.Cmd) (c child, err error) {
	for _, ours := range []**os.File{&c.info, &c.ready} {
		var theirs *os.File
		if *ours, theirs, err = os.Pipe(); err != nil {
			break
		}
		defer theirs.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, theirs)
	}
	if err == nil {
		c.proceed, err = cmd.StdinPipe()
	}
	if err == nil {
		c.kill, err = proc.Start(ctx, cmd)
	}
	if err != nil {
		_, _ = c.info.Close(), c.ready.Close()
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

// keptBytes is how much of the output's end a result has.
const keptBytes = 4000

// An output keeps the end of what a script prints, and stops one that prints too much.
type output struct {
	tail         []byte
	total, limit int64
	stop         context.CancelCauseFunc
}

func (o *output) Write(p []byte) (int, error) {
	o.tail = append(o.tail, p...)
	o.tail = o.tail[max(len(o.tail)-keptBytes, 0):]
	if o.total += int64(len(p)); o.total > o.limit {
		o.stop(overLimit(size(o.limit) + " of output"))
	}
	return len(p), nil
}

// end returns the last of the output and a note, as valid UTF-8, which a round trip leaves as it is.
func (o *output) end(note string) string {
	all := string(o.tail) + note
	return strings.ToValidUTF8(all[max(len(all)-keptBytes, 0):], "?")
}
