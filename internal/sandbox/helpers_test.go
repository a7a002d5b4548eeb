package sandbox_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/sandbox"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// A project is a repository, and the home folder of the user who has it.
type project struct {
	testenv.Repo
	sandbox.Options
	home testenv.Repo
	// root is where scripts start.
	root     string
	snapshot repo.Snapshot
	t        *testing.T
}

// newProject commits files, given as name, content, name, content.
func newProject(t *testing.T, files ...string) *project {
	testenv.Bubblewrap(t)
	r := testenv.NewRepo(t).Write("README", "A project.\n").Write(files...).Commit("Start")
	home := r.In("../home").Write(".profile", "private\n")
	environ := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home.Dir}
	return &project{Repo: r, Options: sandbox.Options{Limits: sandbox.DefaultLimits, Environ: environ}, home: home, root: r.Dir, t: t}
}

// tryOpen takes a snapshot of the uncommitted work.
func (p *project) tryOpen(ctx context.Context) (*sandbox.Sandbox, error) {
	in, err := repo.NewGit(p.root, p.Environ, false).Open(ctx)
	if err != nil {
		return nil, err
	}
	if p.snapshot, err = material.Take(ctx, in, "HEAD"); err != nil {
		return nil, err
	}
	return sandbox.Open(ctx, p.Options, in, p.root)
}

func (p *project) open() *sandbox.Sandbox {
	p.t.Helper()
	s, err := p.tryOpen(p.t.Context())
	must(p.t, err)
	return s
}

func (p *project) runOn(s *sandbox.Sandbox, tree, script string) sandbox.Result {
	p.t.Helper()
	result, err := s.Run(p.t.Context(), tree, script)
	must(p.t, err)
	return result
}

// run runs a script on the work as it is now.
func (p *project) run(script string) sandbox.Result {
	p.t.Helper()
	s := p.open()
	return p.runOn(s, p.snapshot.Work, script)
}

// prints fails the test unless each command of a script succeeds on the work, and they print just that.
func (p *project) prints(script, want string) {
	p.t.Helper()
	testenv.Equal(p.t, script, p.run("set -e\n"+script), sandbox.Result{Output: want})
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
