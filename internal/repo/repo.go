package repo

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/text"
)

// A Repo is one work tree of a repository. Its git runs at the top, and all its paths are
// from there, with slashes. Taking or reopening a snapshot is not safe for concurrent use.
type Repo struct {
	Git
	// GitDir is this work tree's own. CommonDir is shared by all of the repository's.
	Top, GitDir, CommonDir string
	// Prefix is the folder in which it was opened, such as "src/", or empty for the top.
	// Snapshots take uncommitted work only from there, and searches stay there.
	Prefix string

	index, objects string
	// store is our own object folder, once a snapshot needs it. alternates are the submodules' objects.
	store      string
	alternates []string
}

// Open returns the repository that git's folder is in.
func (g Git) Open(ctx context.Context) (*Repo, error) {
	out, err := g.Line(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--git-path", "index", "--git-path", "objects")
	if err != nil {
		return nil, err
	}
	folder, paths := Resolve(g.folder), strings.Split(out, "\n")
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		paths[i] = Resolve(path)
	}
	if len(paths) != 5 || !Holds(paths[0], folder) {
		return nil, failure.New("the repository's work tree is elsewhere", "check core.worktree and GIT_WORK_TREE in %s", g.folder)
	}
	r := &Repo{Git: g, Top: paths[0], GitDir: paths[1], CommonDir: paths[2], index: paths[3], objects: paths[4]}
	if r.folder = r.Top; proc.Environ(g.environ).Get("GIT_DIR", "GIT_WORK_TREE") != "" { // They may be relative to the folder.
		r.Git = r.With("GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.Top)
	}
	r.Prefix = r.PrefixOf(folder)
	return r, nil
}

// PrefixOf returns what the paths in a folder of the work tree start with.
func (r *Repo) PrefixOf(folder string) string {
	if rel, _ := filepath.Rel(r.Top, folder); rel != "." {
		return filepath.ToSlash(rel) + "/"
	}
	return ""
}

// within returns the arguments that keep a command to a prefix.
func within(prefix string) []string { return []string{"--", cmp.Or(prefix, ".")} }

// Commit returns the id of the commit that a user's text names. Only such an id is passed on to git.
func (r *Repo) Commit(ctx context.Context, revision string) (string, error) {
	if !strings.HasPrefix(revision, "-") && !strings.HasPrefix(revision, "^") {
		if id, err := r.Line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}"); err == nil || ctx.Err() != nil {
			return id, err
		}
	}
	return "", failure.New("unknown revision", "git knows no commit %q in %s; diff takes HEAD, staged, a branch or commit, A..B, A...B or a unified diff",
		text.Clip(revision, 200), r.Top).Because(failure.ErrInvalid)
}

// TreeOf returns a commit's tree, or for no commit the empty one.
func (r *Repo) TreeOf(ctx context.Context, commit string) (string, error) {
	if commit == "" {
		return r.Line(ctx, "hash-object", "-t", "tree", "--stdin")
	}
	return r.Line(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

// Worktrees returns the folders of the repository's work trees.
func (r *Repo) Worktrees(ctx context.Context) (folders []string) {
	list, _ := r.Output(ctx, "worktree", "list", "--porcelain") // Without it, there are none to go to.
	for line := range strings.Lines(list) {
		if folder, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree "); ok {
			folders = append(folders, Resolve(folder))
		}
	}
	return folders
}

// OnDisk lists the files under the prefix as they lie now, and then those that are ignored, a whole folder as one.
func (r *Repo) OnDisk(ctx context.Context) (files, ignored []string, err error) {
	files, err = r.Names(ctx, append([]string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}, within(r.Prefix)...)...)
	return files, r.Ignored(ctx), err
}

// Ignored lists what git ignores under the prefix, a whole folder as one path that ends in a slash.
func (r *Repo) Ignored(ctx context.Context) []string {
	// Inside a folder that is itself ignored, this may fail.
	paths, _ := r.Names(ctx, append([]string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}, within(r.Prefix)...)...)
	return paths
}

// IgnoresAny reports whether git ignores one of the paths, or cannot say.
func (r *Repo) IgnoresAny(ctx context.Context, paths []string) bool {
	if len(paths) == 0 {
		return false
	}
	_, err := r.With("GIT_LITERAL_PATHSPECS=0").Reading(terminated(paths)).Output(ctx, "check-ignore", "-z", "--stdin")
	return !errors.Is(err, ErrNo)
}
