// Package repo fixes a repository's state as git trees, and reads from them.
// It is the only package that starts git, and it never writes to the repository.
package repo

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
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/text"
)

// Git is the real git, in one folder.
type Git struct {
	folder  string
	environ []string
	stdin   string
}

// locators say which repository and index are meant.
var locators = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}

// NewGit returns git in a folder. Only a person's command line is personal: there a
// commit hook says by GIT_INDEX_FILE what is meant, which a server may only have inherited.
func NewGit(folder string, inherited proc.Environ, personal bool) Git {
	environ := slices.DeleteFunc(slices.Clone(inherited), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIFF_OPTS" || strings.HasSuffix(name, "_PATHSPECS") || !personal && slices.Contains(locators, name)
	})
	return Git{folder: folder, environ: append(environ, "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")}
}

// With returns git with more variables, each as NAME=value.
func (g Git) With(variables ...string) Git {
	g.environ = slices.Concat(g.environ, variables)
	return g
}

// Reading returns git with a text on its stdin.
func (g Git) Reading(stdin string) Git {
	g.stdin = stdin
	return g
}

// settings keep git from running the repository's programs, and from writing an index of ours into it.
var settings = []string{
	"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.splitIndex=false", "-c", "core.safecrlf=false",
	"-c", "core.protectNTFS=false", "-c", "core.protectHFS=false", "-c", "status.showUntrackedFiles=all", // Or it would leave out a file in silence.
	"-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false",
}

var (
	errNoGit = failure.New("git is not installed", "diff needs git on this server's PATH; install it, or pass files, or the unified diff itself")
	// ErrNo is git's silent exit status 1: nothing matched, or the answer is no.
	ErrNo = failure.New("git failed", "it exited with status 1, and said nothing")
)

// Stream gives read the output of a git command, as it comes.
func (g Git) Stream(ctx context.Context, read func(io.Reader) error, args ...string) error {
	if g.folder == "" {
		return ErrNoFolder
	}
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.CommandContext(running, "git", slices.Concat(settings, args)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = g.folder, g.environ, &stderr, time.Second
	if g.stdin != "" {
		cmd.Stdin = strings.NewReader(g.stdin)
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errNoGit
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), error(failure.New("git did not start", "check that %s is a folder: %v", g.folder, err)))
	}
	defer context.AfterFunc(running, func() { _ = stdout.Close() })() // A filter that git started may hold it open.
	if err := read(stdout); err != nil {
		cancel()
		_ = cmd.Wait()
		return cmp.Or(context.Cause(ctx), err)
	}
	switch err := cmd.Wait(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil:
		return nil
	case cmd.ProcessState.ExitCode() == 1 && stderr.Len() == 0:
		return ErrNo
	default:
		return failure.New("git failed", "in %s, it said: %s", g.folder, text.OneLine(cmp.Or(stderr.String(), err.Error()), 500))
	}
}

const maxOutputBytes = 32 << 20

// Output returns what a git command prints.
func (g Git) Output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.Stream(ctx, func(stdout io.Reader) error {
		if n, _ := io.Copy(&out, io.LimitReader(stdout, maxOutputBytes)); n == maxOutputBytes {
			return failure.New("git printed over 32 MiB", "name a smaller folder")
		}
		return nil
	}, args...)
	return out.String(), err
}

// Line returns the one line that a git command prints.
func (g Git) Line(ctx context.Context, args ...string) (string, error) {
	out, err := g.Output(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Names returns a list that -z has separated.
func (g Git) Names(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.Output(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// terminated returns a list as -z reads it.
func terminated(items []string) string { return strings.Join(items, "\x00") + "\x00" }
