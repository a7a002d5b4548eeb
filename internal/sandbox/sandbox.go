// Package sandbox runs a script on a snapshot of a project, inside bubblewrap.
//
// The script is a model's text, and the project may be a stranger's. Each folder that
// they can write is an overlay in memory, so nothing reaches the disk. Without a
// usable bubblewrap, nothing runs.
package sandbox

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/repo"
)

// Limits each end a script that passes them. Sizes are in bytes.
type Limits struct {
	Time                    time.Duration
	Memory, Written, Output int64
	Processes               int
}

// DefaultLimits leave room for a build and a test.
var DefaultLimits = Limits{Time: time.Minute, Memory: 2 << 30, Written: 1 << 30, Output: 1 << 20, Processes: 512}

// Options are the operator's.
type Options struct {
	Limits Limits
	// Read are absolute paths that a script sees besides the system and the toolchains.
	Read    []string
	Environ proc.Environ
}

// A Sandbox runs scripts in one project.
type Sandbox struct {
	Options
	repo *repo.Repo
	// root is where a script starts. folder is the part of the work tree that lies in it, and prefix what its paths start with.
	root, folder, prefix string
	home, bwrap          string
	// foreign are the folders that the project's author may have filled, so no program is taken from them.
	foreign []string
}

// Open returns the sandbox for as much of a repository as lies in root. Its error names the fix.
func Open(ctx context.Context, o Options, in *repo.Repo, root string) (*Sandbox, error) {
	s := &Sandbox{Options: o, repo: in, root: root, folder: in.Top, home: homeOf(o.Environ), foreign: append(in.Worktrees(ctx), in.Top)}
	if repo.Holds(in.Top, root) {
		s.folder, s.prefix = root, in.PrefixOf(root)
	}
	if repo.Holds(s.folder, s.home) {
		return nil, failure.New("the project holds the home folder, which no script may see", "set --root to a folder below it")
	}
	var err error
	s.bwrap, _, err = findBubblewrap(ctx, o.Environ, s.foreign)
	return s, err
}

func homeOf(environ proc.Environ) string {
	if home := environ.Get("HOME"); filepath.IsAbs(home) && home != "/" {
		return repo.Resolve(home)
	}
	return "/home/sandbox"
}

// Describe tells a script's writer what it may use.
func (s *Sandbox) Describe(ctx context.Context) string {
	var names []string
	for _, p := range s.programs() {
		names = append(names, p.name)
	}
	lines := []string{"Linux, with the usual shell tools and: " + strings.Join(names, ", ") + "."}
	if installed := s.installed(ctx); installed != nil {
		lines = append(lines, "Installed in the project: "+strings.Join(installed, ", ")+".")
	}
	l := s.Limits
	return strings.Join(append(lines, "Nothing can be downloaded, but the toolchains' caches are there. Files that hold keys or secrets, such as .env, are not.",
		fmt.Sprintf("Limits: %s, %s of memory, %d processes, %s written and %s of output.", l.Time, size(l.Memory), l.Processes, size(l.Written), size(l.Output))), "\n")
}

// A Result is how a script ended.
type Result struct {
	// Status is its exit status, or -1 if it passed a limit, which the output then names.
	Status int
	// Output is the end of stdout and stderr together.
	Output string
}

// Run runs a script of sh on one of the repository's trees. An error is the sandbox's own, or ctx's.
func (s *Sandbox) Run(ctx context.Context, tree, script string) (Result, error) {
	c, err := s.takeCopy(ctx)
	if err != nil {
		return Result{}, err
	}
	defer c.release()
	mounts, err := s.prepare(ctx, c, tree, script)
	if err != nil {
		return Result{}, err
	}
	return s.execute(ctx, mounts)
}

func size(bytes int64) string {
	for i, unit := range []string{"GiB", "MiB", "KiB"} {
		if each := int64(1) << (30 - 10*i); bytes%each == 0 {
			return fmt.Sprintf("%d %s", bytes/each, unit)
		}
	}
	return fmt.Sprintf("%d bytes", bytes)
}
