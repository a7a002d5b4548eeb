package program

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/source/received"
)

const (
	maxStderrBytes = 64 << 10
	// quietLimit is how long output may pause once the program has exited, while something that it started still holds stdout.
	quietLimit = 3 * time.Second
)

// An invocation is one run of a program. No shell reads any of it, and users'
// text is never among its arguments.
type invocation struct {
	args  []string
	env   []string // Added to the user's.
	dir   string
	stdin model.Text
	// scratch has the folders to remove if we are killed meanwhile.
	scratch []string
}

// output is what a program left.
type output struct {
	// stderr is only its end, where errors are.
	stdout, stderr []byte
	// exit is set if it failed.
	exit error
	// unclosed is set if stdout went quiet, but never ended.
	unclosed bool
}

// said returns the end of what the program said of a failure.
func (o output) said() string {
	lines := strings.SplitAfter(cmp.Or(strings.TrimSpace(plain(string(o.stderr))), received.Excerpt(o.stdout)), "\n")
	first := len(lines) - 1
	for size := len(lines[first]); first > 0 && size+len(lines[first-1]) < 400; size += len(lines[first]) {
		first--
	}
	return strings.Join(lines[first:], "")
}

// run fails only if there is no output to judge. None of the program's process tree outlives it.
func run(ctx context.Context, inv invocation, environ proc.Environ) (out output, err error) {
	path := inv.args[0]
	if !strings.ContainsAny(path, `/\`) {
		if path = Find(path, environ); path == "" {
			return out, failure.New("the program did not start", "%s is not on this server's PATH; install it, or add its folder there", inv.args[0])
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.Command(path, inv.args[1:]...)
	cmd.Env = slices.Concat(slices.DeleteFunc(slices.Clone(environ), isOurs), inv.env, []string{childMark + "=1"})
	if cmd.Dir = inv.dir; inv.dir != "" {
		cmd.Env = append(cmd.Env, "PWD="+inv.dir) // OpenCode believes it.
	}
	stderr := new(tail)
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = inv.stdin.Reader(), stderr, 250*time.Millisecond

	// With a pipe of our own, the program's exit does not close stdout under a filter that is still writing.
	pipe, theirs, err := os.Pipe()
	if err != nil {
		return out, err
	}
	defer pipe.Close()
	cmd.Stdout = theirs
	kill, err := proc.Start(ctx, cmd, inv.scratch...)
	_ = theirs.Close()
	if err != nil {
		return out, failure.New("the program did not start", "check that it is installed and may be run: %v", err)
	}
	defer kill()

	stdout := &watched{limit: model.MaxMessageBytes, wrote: make(chan struct{}, 1)}
	closed := make(chan error, 1)
	go func() {
		_, err := io.Copy(stdout, pipe)
		if closed <- err; err != nil {
			cancel()
		}
	}()
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		out.exit = err
	}
	for out.stderr = stderr.data; !out.unclosed; {
		select {
		case err := <-closed:
			out.stdout = stdout.bytes()
			return out, err
		case <-stdout.wrote:
		case <-time.After(quietLimit):
			out.stdout, out.unclosed = stdout.bytes(), true
		}
	}
	return out, nil
}

func isOurs(entry string) bool { return strings.HasPrefix(entry, "MIRROR_") }

// watched keeps what is written to it, up to a limit, and signals each write.
type watched struct {
	mu    sync.Mutex
	data  []byte
	limit int
	wrote chan struct{}
}

func (w *watched) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.data)+len(p) > w.limit {
		return 0, received.ErrOversized
	}
	w.data = append(w.data, p...)
	select {
	case w.wrote <- struct{}{}:
	default:
	}
	return len(p), nil
}

func (w *watched) bytes() []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clip(w.data)
}

// tail keeps the end of what is written to it.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	if t.data = append(t.data, p...); len(t.data) > 2*maxStderrBytes {
		t.data = bytes.Clone(t.data[len(t.data)-maxStderrBytes:])
	}
	return len(p), nil
}

// unhonoured warns of the settings that someone changed and no program takes.
func unhonoured(program string, s model.Settings) []string {
	var names []string
	if s.MaxTokens != 0 && s.MaxTokens != model.DefaultMaxTokens {
		names = append(names, "max_tokens")
	}
	if s.Temperature != model.DefaultTemperature {
		names = append(names, "temperature")
	}
	if len(s.Stop) > 0 {
		names = append(names, "--stop")
	}
	if names == nil {
		return nil
	}
	return []string{program + " cannot honour " + strings.Join(names, " or ") + ", and used its own settings"}
}
