package hook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/repo"
)

// cacheFile returns the path of one of our files in the user's cache folder. A new format takes a new folder.
func cacheFile(environ proc.Environ, name string) (string, error) {
	folder, err := repo.CacheDir(environ, "turns")
	if err == nil {
		repo.Sweep(folder)
	}
	return filepath.Join(folder, name), err
}

// digest returns a short name for some texts.
func digest(texts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.Join(texts, "\x00"))))
}

// lock waits for a lock, which also ends with the process that holds it.
func lock(ctx context.Context, path string, poll time.Duration) (unlock func(), err error) {
	l := flock.New(path)
	if _, err := l.TryLockContext(ctx, poll); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // So that it is not swept away.
	return func() { _ = l.Unlock() }, nil
}

func isLocked(path string) bool {
	l := flock.New(path)
	free, err := l.TryRLock()
	_ = l.Unlock()
	return !free && err == nil
}

// load returns what a file of JSON holds, and its bytes. One that is missing or broken is a fresh start.
func load[T any](path string) (*T, []byte) {
	data, _ := os.ReadFile(path)
	if value := new(T); json.Unmarshal(data, value) == nil {
		return value, data
	}
	return new(T), nil
}

// update changes a file of JSON under a lock. A process that is killed leaves the old file or the new.
func update[T any](ctx context.Context, path string, change func(*T)) error {
	unlock, err := lock(ctx, path+".lock", 2*time.Millisecond)
	if err != nil {
		return err
	}
	defer unlock()
	value, before := load[T](path)
	change(value)
	after, err := json.Marshal(value)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	if err := os.WriteFile(path+".new", after, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
