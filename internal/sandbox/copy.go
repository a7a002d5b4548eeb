package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/repo"
)

const (
	// maxCopies is how many scripts run at once in one repository.
	maxCopies = 4
	// maxFileBytes bounds a file that is copied, since it is held in memory to be searched for keys.
	maxFileBytes = 256 << 20
)

// A treeCopy is a folder in the cache that holds one tree's files, less the secret ones.
// One run has it at a time, and the next rewrites only what differs.
type treeCopy struct {
	folder string
	lock   *os.File
}

func (c treeCopy) files() string { return filepath.Join(c.folder, "files") }

func (c treeCopy) release() { _ = c.lock.Close() }

// takeCopy waits for one of the repository's copies to be free. Its work trees share them.
func (s *Sandbox) takeCopy(ctx context.Context) (treeCopy, error) {
	cache, err := repo.CacheDir(s.Environ, "sandbox")
	if err != nil {
		return treeCopy{}, err
	}
	if cache = repo.Resolve(cache); repo.Holds(s.folder, cache) {
		return treeCopy{}, failure.New("the cache folder lies in the project", "set XDG_CACHE_HOME to a folder outside it")
	}
	defer sweep(cache)
	for {
		for i := range maxCopies {
			c, ok, err := tryCopy(filepath.Join(cache, fmt.Sprintf("%.12x-%d", sha256.Sum256([]byte(s.repo.CommonDir+"\x00"+s.prefix)), i)))
			if ok || err != nil {
				return c, unwritten(err)
			}
		}
		select {
		case <-ctx.Done():
			return treeCopy{}, context.Cause(ctx)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func tryCopy(folder string) (c treeCopy, ok bool, err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return c, false, err
	}
	c.folder = folder
	if c.lock, err = os.Open(folder); err != nil {
		return c, false, err
	}
	if ok, err = tryLock(c.lock); !ok {
		c.release()
	}
	return c, ok, err
}

// sweep removes the copies that no run has used for long. Each goes whole, or a later run would miss files.
func sweep(cache string) {
	entries, _ := os.ReadDir(cache) // A later run sweeps again.
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || !info.IsDir() || time.Since(info.ModTime()) < repo.Lifetime {
			continue
		}
		if c, ok, _ := tryCopy(filepath.Join(cache, entry.Name())); ok {
			_ = os.Remove(c.stamp())
			_ = os.RemoveAll(c.folder)
			c.release()
		}
	}
}

// stamp names the tree that the copy holds. It is absent while the copy is being written.
func (c treeCopy) stamp() string { return filepath.Join(c.folder, "tree") }

// update makes the copy hold a tree's files under a prefix.
func (c treeCopy) update(ctx context.Context, in *repo.Repo, tree, prefix string) error {
	held, _ := os.ReadFile(c.stamp())
	var changes []repo.Change
	err := fs.ErrNotExist
	if len(held) > 0 {
		changes, err = in.Changes(ctx, string(held), tree, prefix)
	}
	var gone, fresh []repo.Entry
	for _, change := range changes {
		gone, fresh = append(gone, change.Old), append(fresh, change.New)
	}
	if err := cmp.Or(context.Cause(ctx), os.RemoveAll(c.stamp())); err != nil {
		return err
	}
	if err != nil { // It is new, or was left half written, or git no longer has its tree.
		if fresh, err = in.List(ctx, tree, prefix); err != nil {
			return err
		}
		if err := cmp.Or(os.RemoveAll(c.files()), os.Mkdir(c.files(), 0o755)); err != nil {
			return err
		}
	}
	root, err := os.OpenRoot(c.files())
	if err != nil {
		return err
	}
	defer root.Close()
	if err := remove(root, gone, prefix); err != nil {
		return err
	}
	if err := write(ctx, root, in, fresh, func(path string) string { return strings.TrimPrefix(path, prefix) }); err != nil {
		return err
	}
	return os.WriteFile(c.stamp(), []byte(tree), 0o600)
}

// remove takes out entries, and the folders that they leave empty.
func remove(root *os.Root, entries []repo.Entry, prefix string) error {
	for _, e := range entries {
		if e.Mode == "" {
			continue
		}
		name := strings.TrimPrefix(e.Path, prefix)
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		for name = path.Dir(name); name != "." && root.Remove(name) == nil; {
			name = path.Dir(name)
		}
	}
	return nil
}

// write puts entries at their places, as git has them: no filter is run. A submodule brings the files of its commit.
func write(ctx context.Context, root *os.Root, in *repo.Repo, entries []repo.Entry, place func(path string) string) error {
	var files []repo.Entry
	var ids []string
	for _, e := range entries {
		switch name := place(e.Path); {
		case e.Mode == "" || material.IsSecret(name):
		case e.Mode != repo.Gitlink:
			files, ids = append(files, repo.Entry{Mode: e.Mode, Path: name}), append(ids, e.ID)
		default:
			var inside []repo.Entry
			inner := in.Submodule(ctx, e.Path)
			if inner != nil {
				inside, _ = inner.List(ctx, e.ID, "") // A commit that was not fetched leaves the folder empty, as in git.
			}
			if err := cmp.Or(root.MkdirAll(name, 0o755), write(ctx, root, inner, inside, func(path string) string { return name + "/" + path }), ctx.Err()); err != nil {
				return err
			}
		}
	}
	made := "."
	return in.Blobs(ctx, ids, maxFileBytes, func(i int, data []byte) error {
		e := files[i]
		if data == nil || material.HoldsSecret(e.Path, data) {
			return nil
		}
		if folder := path.Dir(e.Path); folder != made {
			if err := root.MkdirAll(folder, 0o755); err != nil {
				return err
			}
			made = folder
		}
		switch e.Mode {
		case repo.Link:
			return root.Symlink(string(data), e.Path)
		case "100755":
			return root.WriteFile(e.Path, data, 0o755)
		default:
			return root.WriteFile(e.Path, data, 0o644)
		}
	})
}

func unwritten(err error) error {
	if _, named := errors.AsType[*failure.Failure](err); named || err == nil {
		return err
	}
	return failure.New("the sandbox's copy of the project cannot be written", "%v; if the disk is full, free some space, or set XDG_CACHE_HOME to a folder that has room", err)
}
