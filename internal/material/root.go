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
	offered := slices.IndexFunc(w.Offered, w.fit)
	if offered >= 0 && !w.Personal {
		return repo.Resolve(w.Offered[offered])
	}
	here, err := w.Git(w.WorkingDir).Open(ctx)
	if offered >= 0 { // A shell inherits it from an agent, which may since have gone to another repository or worktree.
		folder := repo.Resolve(w.Offered[offered])
		if repo.Holds(folder, repo.Resolve(w.WorkingDir)) && (err != nil || here.GitDir == here.CommonDir || repo.Holds(here.Top, folder)) {
			return folder
		}
	}
	if !w.fit(w.WorkingDir) || !w.Personal && holdsPlugin(w.WorkingDir) {
		return ""
	}
	if err == nil && w.fit(here.Top) {
		return here.Top
	}
	return repo.Resolve(w.WorkingDir)
}

// Repo returns the repository that the root is in.
func (w Workspace) Repo(ctx context.Context) (*repo.Repo, error) { return w.Git(w.root(ctx)).Open(ctx) }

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

// enter finds the root, the folder in it that the request is about, and that folder's repository.
func (r *reader) enter() error {
	r.Root = r.workspace.root(r.ctx)
	r.folder = r.Root
	if r.Request.Directory != "" {
		if err := r.enterDirectory(); err != nil {
			return err
		}
	}
	switch r.Repo, r.noRepo = r.workspace.Git(r.folder).Open(r.ctx); {
	case r.Repo == nil:
	case repo.Holds(r.Repo.Top, r.Root):
		r.Repo.Prefix = r.Repo.PrefixOf(r.Root)
	default:
		r.Repo.Prefix, r.mount = "", r.name(r.Repo.Top)+"/"
	}
	return nil
}

// NameOf returns a path of the repository as results give it: from the root.
func (m *Material) NameOf(path string) string {
	return m.mount + strings.TrimPrefix(path, m.Repo.Prefix)
}

// PathOf is the reverse of [Material.NameOf]. It reports false for a name that is not in the repository.
func (m *Material) PathOf(name string) (string, bool) {
	path, ok := strings.CutPrefix(name, m.mount)
	if m.Repo == nil || !ok || !filepath.IsLocal(name) {
		return "", false
	}
	return m.Repo.Prefix + path, true
}

func (r *reader) enterDirectory() error {
	if r.Root == "" && !r.workspace.Personal {
		return repo.ErrNoFolder
	}
	r.folder = repo.Resolve(r.absolute(r.Request.Directory))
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
			return invalid("directory is outside the root", "%q is neither a folder in %s nor a worktree of its repository", r.Request.Directory, r.Root)
		}
	}
	if info, err := os.Stat(r.folder); err != nil || !info.IsDir() || IsSecret(r.name(r.folder)+"/") {
		return invalid("directory is no folder that can be read", "check %q; it is taken from %s", r.Request.Directory, r.Root)
	}
	return nil
}

// worktreeAt returns the root's counterpart in another worktree of its repository, if folder is in one.
func (r *reader) worktreeAt(folder string) (string, bool) {
	own, err := r.workspace.Git(r.Root).Open(r.ctx)
	if err != nil {
		return "", false
	}
	for _, top := range own.Worktrees(r.ctx) {
		root := filepath.Join(top, own.Prefix)
		if top != own.Top && root == repo.Resolve(root) && (folder == top || repo.Holds(root, folder)) && r.workspace.fit(root) {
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
