package repo

import (
	"context"
	"os"
	"path/filepath"
)

// IgnoredUnder is [Repo.Ignored] for another prefix than the repository was opened in.
func (r *Repo) IgnoredUnder(ctx context.Context, prefix string) []string {
	other := *r
	other.Prefix = prefix
	return other.Ignored(ctx)
}

// Submodule returns the repository that is checked out at a path, or nil.
func (r *Repo) Submodule(ctx context.Context, path string) *Repo {
	folder := filepath.Join(r.Top, path)
	if _, err := os.Lstat(filepath.Join(folder, ".git")); err != nil || Resolve(folder) != folder {
		return nil
	}
	inner, _ := NewGit(folder, r.environ, false).Open(ctx) // One that git refuses is as good as absent.
	return inner
}
