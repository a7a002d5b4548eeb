// Package repo reads a git repository. It is the only package that starts git.
package repo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/text"
)

// Git is the real git, in one folder. It is asked only to read.
type Git struct {
	folder  string
	environ []string
}

// NewGit returns git in a folder. Only a person's command line is personal.
func NewGit(folder string, inherited proc.Environ, personal bool) Git {
	// A commit hook says by these which index is meant. A server may only have inherited them.
	located := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}
	environ := slices.DeleteFunc(slices.Clone(inherited), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIFF_OPTS" || strings.HasSuffix(name, "_PATHSPECS") || !personal && slices.Contains(located, name)
	})
	return Git{folder, append(environ, "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")}
}

var errNoGit = failure.New("git is not installed", "diff needs git on this server's PATH; install it, or pass files, or the unified diff itself")

// Stream gives read the output of a git command, as it comes.
func (g Git) Stream(ctx context.Context, read func(io.Reader) error, args ...string) error {
	if g.folder == "" {
		return ErrNoFolder
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	settings := []string{"-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false"}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = g.folder, g.environ, &stderr, time.Second
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errNoGit
	}
	if err != nil {
		return failure.New("git did not start", "check that %s is a folder: %v", g.folder, err)
	}
	if err := read(stdout); err != nil {
		cancel()
		_ = cmd.Wait()
		return err
	}
	if err := cmd.Wait(); err != nil {
		return failure.New("git failed", "in %s, it said: %s", g.folder, text.OneLine(cmp.Or(stderr.String(), err.Error()), 500))
	}
	return nil
}

// Output returns what a git command prints.
func (g Git) Output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.Stream(ctx, func(stdout io.Reader) error {
		if n, _ := io.Copy(&out, io.LimitReader(stdout, model.MaxMessageBytes)); n == model.MaxMessageBytes {
			return failure.New("git printed over 32 MiB", "name a smaller folder")
		}
		return nil
	}, args...)
	return out.String(), err
}

func (g Git) Line(ctx context.Context, args ...string) (string, error) {
	out, err := g.Output(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Names reads a list that -z has separated.
func (g Git) Names(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.Output(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Top returns the top of the work tree that the folder is in.
func (g Git) Top(ctx context.Context) (string, error) {
	top, err := g.Line(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", err
	}
	if top = Resolve(top); !Holds(top, Resolve(g.folder)) {
		return "", failure.New("the repository's work tree is elsewhere", "check core.worktree and GIT_WORK_TREE in %s", g.folder)
	}
	return top, nil
}

// Commit returns the id of the commit that a user's text names. Only such an id is passed on to git.
func (g Git) Commit(ctx context.Context, revision string) (string, error) {
	if !strings.HasPrefix(revision, "-") && !strings.HasPrefix(revision, "^") {
		if id, err := g.Line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}"); err == nil {
			return id, nil
		}
	}
	return "", failure.New("unknown revision", "git knows no commit %q in %s; diff takes HEAD, staged, a branch or commit, A..B, A...B or a unified diff",
		text.Clip(revision, 200), g.folder).Because(failure.ErrInvalid)
}
