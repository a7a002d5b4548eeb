package eval

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// A past is work from a repository's history. All that its reviewers look up is as of then.
type past interface {
	// open has a call show the work, until done.
	open(*mirror.Call) (done func(), err error)
	// key is the same for two that would be sent alike.
	key() string
}

// A repository is only read.
type repository struct {
	*repo.Repo
	workspace material.Workspace
	// engine says what a review would read.
	engine *mirror.Engine
}

// A commit is reviewed whole, with its message.
type commit struct {
	repo    *repository
	change  repo.Snapshot
	message string
}

func (c *commit) key() string { return c.change.To }

func (c *commit) open(call *mirror.Call) (done func(), err error) {
	call.Snapshot, call.Workspace = new(c.change), c.repo.workspace
	return func() {}, nil
}

// A version is a file as it stood in one commit. Its text is empty if it was missing, a link, binary or too large.
type version struct {
	repo                     *repository
	commit, tree, path, text string
	// code is its lines as [codeOf] gives them.
	code []string
}

func (r *repository) version(ctx context.Context, commit, tree, path string) (*version, error) {
	v := &version{repo: r, commit: commit, tree: tree, path: path}
	entries, err := r.Entries(ctx, tree, path)
	if err != nil || len(entries) == 0 || !entries[0].IsFile() {
		return v, err
	}
	return v, r.Blobs(ctx, []string{entries[0].ID}, mirror.MaxTextBytes, func(_ int, data []byte) error {
		if s, _ := text.Decode(path, data); !text.IsBinary(s) {
			v.text, v.code = s, codeOf(path, s)
		}
		return nil
	})
}

// versions returns a file before a change, and after it.
func (r *repository) versions(ctx context.Context, change repo.Snapshot, path string) (before, after *version, err error) {
	if before, err = r.version(ctx, change.From, change.Base, path); err == nil {
		after, err = r.version(ctx, change.To, change.Work, path)
	}
	return before, after, err
}

// name returns the file's path from the root.
func (v *version) name() string { return strings.TrimPrefix(v.path, v.repo.Prefix) }

func (v *version) key() string { return v.path + "\n" + v.text }

// open names the file in a scratch folder, which stands in for the work tree since a named file is read from disk.
func (v *version) open(call *mirror.Call) (done func(), err error) {
	if !filepath.IsLocal(v.path) {
		return nil, errors.New("the commit has a path that leads out of the repository")
	}
	scratch, err := os.MkdirTemp("", "mirror-eval-")
	if err != nil {
		return nil, err
	}
	done = func() { _ = os.RemoveAll(scratch) }
	file, root := filepath.Join(scratch, v.path), filepath.Join(scratch, v.repo.Prefix)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(v.text), 0o600)); err != nil {
		done()
		return nil, err
	}
	// The rules and look-ups come from a snapshot, and this one changes nothing.
	call.Files, call.Snapshot = []string{v.name()}, &repo.Snapshot{Base: v.tree, Work: v.tree, From: v.commit, To: v.commit}
	environ := slices.Concat(v.repo.workspace.Environ, v.repo.Elsewhere(scratch))
	call.Workspace = material.Workspace{Root: root, WorkingDir: root, Personal: true, Environ: environ}
	return done, nil
}
