package repo

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
)

// OpenStore has git write to an object folder of our own from here on, and read from both.
// The worktrees of a repository share one, so an unchanged file is copied once. Git renews
// an object's time whenever a snapshot holds it again, so a sweep takes only those of old ones.
func (r *Repo) OpenStore() error {
	if r.store != "" {
		return nil
	}
	snapshots, err := CacheDir(r.environ, "snapshots")
	if err != nil {
		return err
	}
	Sweep(snapshots)
	store := filepath.Join(snapshots, fmt.Sprintf("%.12x", sha256.Sum256([]byte(r.CommonDir))))
	if err := os.MkdirAll(store, 0o700); err != nil {
		return unwritten(err)
	}
	r.writeTo(store)
	return nil
}

func (r *Repo) writeTo(store string) {
	r.store, r.Git = store, r.With("GIT_OBJECT_DIRECTORY="+store)
	r.readAlso(r.objects)
}

// readAlso lets git read from another object folder.
func (r *Repo) readAlso(objects string) {
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(objects) + `"`
	if !slices.Contains(r.alternates, quoted) {
		r.alternates = append(r.alternates, quoted)
		r.Git = r.With("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(r.alternates, string(os.PathListSeparator)))
	}
}

func unwritten(err error) error {
	if f, ok := errors.AsType[*failure.Failure](err); ok {
		err = errors.New(f.Details)
	}
	return failure.New("the snapshot cannot be written", "%v; if the disk is full, free some space, or set XDG_CACHE_HOME to a folder that has room", err)
}

// withIndex calls use with a git whose index is a temporary one: empty, or a copy of a file.
func (r *Repo) withIndex(original string, use func(Git) error) error {
	if err := r.OpenStore(); err != nil {
		return err
	}
	index := filepath.Join(r.store, "index-"+rand.Text())
	defer os.Remove(index)
	defer os.Remove(index + ".lock") // A git that was ended leaves it.
	if err := copyIndex(original, index); err != nil {
		return unwritten(err)
	}
	return use(r.With("GIT_INDEX_FILE=" + index))
}

func copyIndex(from, to string) error {
	original, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, original)
	// By the index's time, git knows which files may have changed in the same instant as it was written.
	return errors.Join(err, copied.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// Keep writes a note beside the snapshots, for a later round trip, and returns its name.
func (r *Repo) Keep(data []byte) (name string, err error) {
	if err := r.OpenStore(); err != nil {
		return "", err
	}
	name = "note-" + rand.Text()
	return name, os.WriteFile(filepath.Join(r.store, name), data, 0o600)
}

// Kept returns what [Repo.Keep] wrote.
func (r *Repo) Kept(name string) ([]byte, error) {
	if err := r.OpenStore(); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(r.store, filepath.Base(name)))
}
