// Package history keeps findings between reviews, so that each is new, still there, fixed or dismissed.
//
// It is one file of records, each a finding on one branch. Files are stored from the top of the
// repository, and go in and out of this package by their names from the root, as in a result.
package history

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/toby/mirror-mcp/internal/repo"
)

// A Setting says where findings are kept. The zero value keeps none.
type Setting struct {
	// Dir, if set, is the folder. Otherwise InRepository keeps them in each repository's own.
	Dir          string
	InRepository bool
}

// A History is the findings as one work tree sees them, on the branch that it had when it was opened.
// It is not safe for concurrent use.
type History struct {
	// Branch is a ref, or on a detached HEAD stands for the work tree.
	Branch string

	store
	worktree string
	// repo is nil outside a repository. There, top is the root.
	repo      *repo.Repo
	top, root string
}

// Open returns the history of a repository, or of a root that is in none. It is nil if none is kept.
// It neither reads nor creates anything.
func (s Setting) Open(ctx context.Context, in *repo.Repo, root string) (*History, error) {
	if s.Dir == "" && (in == nil || !s.InRepository) {
		return nil, nil
	}
	if in == nil {
		return &History{Branch: "HEAD", store: store{dir: s.Dir}, top: root, root: root}, nil
	}
	branch, err := in.Branch(ctx)
	if err != nil {
		return nil, err
	}
	return &History{
		Branch:   cmp.Or(branch, filepath.ToSlash(filepath.Join(in.Worktree(), "HEAD"))),
		store:    store{dir: cmp.Or(s.Dir, filepath.Join(in.CommonDir, "mirror-mcp"))},
		worktree: in.Worktree(), repo: in, top: in.Top,
		root: cmp.Or(root, filepath.Join(in.Top, in.Prefix)),
	}, nil
}

// nameOf returns a stored file as a result names it.
func (h *History) nameOf(path string) string { return rebase(path, h.top, h.root) }

// pathOf is the reverse of nameOf.
func (h *History) pathOf(name string) string { return rebase(name, h.root, h.top) }

// rebase returns a path from one folder as it is from another, or whole if it is not in that one.
func rebase(path, from, to string) string {
	if from == to {
		return path
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(from, path)
	}
	if repo.Holds(to, path) {
		path, _ = filepath.Rel(to, path)
	}
	return filepath.ToSlash(path)
}
