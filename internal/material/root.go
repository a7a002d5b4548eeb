package material

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/repo"
)

// A Workspace says where the root may be. The zero value has none.
type Workspace struct {
	// Root is the operator's choice, and may be any folder.
	Root string
	// Offered are the folders that the host names, the best first.
	Offered []string
	// WorkingDir is the last resort.
	WorkingDir string
	// Personal is set on the command line, where paths may lie anywhere.
	Personal bool
	Environ  proc.Environ
}

// Settled reports whether the root is known without asking the client.
func (w Workspace) Settled() bool {
	return w.Root != "" || w.WorkingDir == "" || slices.ContainsFunc(w.Offered, w.fit)
}

func (w Workspace) root(ctx context.Context) string {
	if w.Root != "" {
		return repo.Resolve(w.Root)
	}
	if i := slices.IndexFunc(w.Offered, w.fit); i >= 0 {
		return repo.Resolve(w.Offered[i])
	}
	if !w.fit(w.WorkingDir) || !w.Personal && holdsPlugin(w.WorkingDir) {
		return ""
	}
	if top, err := w.Git(w.WorkingDir).Top(ctx); err == nil && w.fit(top) {
		return top
	}
	return repo.Resolve(w.WorkingDir)
}

// fit reports whether a folder could be a project's. Hosts often start a server in one that is not.
func (w Workspace) fit(folder string) bool {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return false
	}
	folder = repo.Resolve(folder)
	home, _ := os.UserHomeDir()
	if home = cmp.Or(w.Environ.Get("HOME", "USERPROFILE"), home); folder == filepath.Dir(folder) || home != "" && repo.Holds(folder, repo.Resolve(home)) {
		return false
	}
	plugin := w.Environ.Get("CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT")
	return plugin == "" || !repo.Holds(repo.Resolve(plugin), folder)
}

// holdsPlugin reports whether a folder is an installed plugin, and not the repository of one.
func holdsPlugin(folder string) bool {
	return exists(filepath.Join(folder, ".claude-plugin", "plugin.json")) && !exists(filepath.Join(folder, ".git"))
}

// Git returns git in a folder.
func (w Workspace) Git(folder string) repo.Git { return repo.NewGit(folder, w.Environ, w.Personal) }

// enter finds the root, and the folder in it that the request is about.
func (r *reader) enter() error {
	w := r.workspace
	r.Root = w.root(r.ctx)
	r.folder = r.Root
	if r.Directory != "" {
		if err := r.enterDirectory(); err != nil {
			return err
		}
	}
	r.tree = &tree{root: r.Root, git: w.Git(r.Root)}
	return nil
}

func (r *reader) enterDirectory() error {
	if r.Root == "" && !r.workspace.Personal {
		return repo.ErrNoFolder
	}
	r.folder = repo.Resolve(r.absolute(r.Directory))
	if !repo.Holds(r.Root, r.folder) {
		root, inWorktree := r.worktreeAt(r.folder)
		switch {
		case inWorktree && repo.Holds(root, r.folder):
			r.Root = root
		case inWorktree:
			r.Root, r.folder = root, root
		case r.workspace.Personal:
			r.Root = r.folder
		default:
			return invalid("directory is outside the root", "%q is neither a folder in %s nor a worktree of its repository", r.Directory, r.Root)
		}
	}
	if info, err := os.Stat(r.folder); err != nil || !info.IsDir() || isSecret(r.name(r.folder)+"/") {
		return invalid("directory is no folder that can be read", "check %q; it is taken from %s", r.Directory, r.Root)
	}
	return nil
}

// worktreeAt returns the root's counterpart in another worktree of its repository, if folder is in one.
func (r *reader) worktreeAt(folder string) (string, bool) {
	git := r.workspace.Git(r.Root)
	top, err := git.Top(r.ctx)
	if err != nil {
		return "", false
	}
	prefix, _ := filepath.Rel(top, r.Root)
	list, _ := git.Output(r.ctx, "worktree", "list", "--porcelain")
	for line := range strings.Lines(list) {
		path, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree ")
		root := filepath.Join(repo.Resolve(path), prefix)
		if ok && repo.Resolve(path) != top && root == repo.Resolve(root) && (folder == repo.Resolve(path) || repo.Holds(root, folder)) && r.workspace.fit(root) {
			return root, true
		}
	}
	return "", false
}

// absolute returns where a name points. A person's is first taken as their shell would.
func (r *reader) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	w := r.workspace
	own := filepath.Join(w.WorkingDir, name)
	if w.Personal && r.folder == r.Root && (r.Root == "" || repo.Holds(r.Root, repo.Resolve(w.WorkingDir)) || exists(own)) {
		return own
	}
	return filepath.Join(r.folder, name)
}

// name returns a path as results give it: from the root, with slashes.
func (r *reader) name(path string) string {
	if repo.Holds(r.Root, path) {
		path, _ = filepath.Rel(r.Root, path)
	}
	return filepath.ToSlash(path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
