package repo

import (
	"path/filepath"

	"github.com/toby/mirror-mcp/internal/failure"
)

// ErrNoFolder is the failure of a call that needs a project, where there is none.
var ErrNoFolder = failure.New("there is no project folder to read from",
	"start mirror-mcp with --root FOLDER, or pass the text itself; without that flag, the root is never /, the home folder or a plugin's, and over HTTP there is none").Because(failure.ErrInvalid)

// Resolve follows the links in as much of a path as exists.
func Resolve(path string) string {
	path, _ = filepath.Abs(path)
	if Resolved, err := filepath.EvalSymlinks(path); err == nil {
		return Resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Holds reports whether a path is a folder or lies in it.
func Holds(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return folder != "" && err == nil && filepath.IsLocal(rel)
}
