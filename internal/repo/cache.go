package repo

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/proc"
)

// CacheDir returns a folder of ours that only the user can enter, in their cache folder, else in the temporary one.
func CacheDir(environ proc.Environ, name string) (string, error) {
	var candidates []string
	if cache := userCache(environ); filepath.IsAbs(cache) {
		candidates = append(candidates, filepath.Join(cache, "mirror-mcp", name))
	}
	temporary := cmp.Or(environ.Get("TMPDIR"), os.TempDir())
	var errs []string
	for _, folder := range append(candidates, filepath.Join(temporary, fmt.Sprintf("mirror-mcp-%d-%s", os.Getuid(), name))) {
		err := makePrivate(folder)
		if err == nil {
			return folder, nil
		}
		errs = append(errs, err.Error())
	}
	return "", failure.New("there is no cache folder to write to", "set XDG_CACHE_HOME to a folder of yours; %s", strings.Join(errs, "; "))
}

// userCache is [os.UserCacheDir] for an environment that is passed in.
func userCache(environ proc.Environ) string {
	switch home := environ.Get("HOME"); {
	case environ.Get("XDG_CACHE_HOME") != "":
		return environ.Get("XDG_CACHE_HOME")
	case runtime.GOOS == "windows":
		return environ.Get("LOCALAPPDATA", "LocalAppData")
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Caches")
	default:
		return filepath.Join(home, ".cache")
	}
}

func makePrivate(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() || !isOurs(info) {
		return fmt.Errorf("%s is a link, or belongs to another user", folder)
	}
	if err := os.Chmod(folder, 0o700); err != nil { // This also fails on a disk that is mounted read-only.
		return err
	}
	// The home folder may itself be a repository.
	ignore := filepath.Join(folder, ".gitignore")
	if info, err := os.Stat(ignore); err == nil && info.Size() > 0 {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}

// Lifetime is how long a file in a cache folder outlasts its last use.
const Lifetime = 7 * 24 * time.Hour

// Sweep removes from a [CacheDir] what has not been written for a [Lifetime]. It looks at most once a day.
func Sweep(folder string) {
	stamp := filepath.Join(folder, ".gitignore")
	if info, err := os.Stat(stamp); err != nil || time.Since(info.ModTime()) < 24*time.Hour || os.Chtimes(stamp, time.Time{}, time.Now()) != nil {
		return
	}
	var old []string
	_ = filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if err == nil && path != folder && time.Since(info.ModTime()) > Lifetime {
			old = append(old, path)
		}
		return nil
	})
	for _, path := range slices.Backward(old) {
		_ = os.Remove(path) // A folder that still holds something stays.
	}
}
