package repo

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/diff"
)

// A Change is one file that differs between two trees. One side is absent if it was added or deleted.
type Change struct{ Old, New Entry }

// Path returns the file's last name.
func (c Change) Path() string { return cmp.Or(c.New.Path, c.Old.Path) }

// Changes lists what differs between two trees under a prefix, with renames followed.
func (r *Repo) Changes(ctx context.Context, base, work, prefix string) (changes []Change, err error) {
	fields, err := r.Names(ctx, append([]string{"diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--find-renames", "--ignore-submodules=none", base, work}, within(prefix)...)...)
	for err == nil && len(fields) > 1 {
		about := strings.Fields(fields[0][1:]) // Two modes, two ids and a letter.
		c := Change{Entry{about[0], about[2], fields[1]}, Entry{about[1], about[3], fields[1]}}
		switch fields = fields[2:]; about[4][0] {
		case 'A':
			c.Old = Entry{}
		case 'D':
			c.New = Entry{}
		case 'R':
			c.New.Path, fields = fields[0], fields[1:]
		}
		changes = append(changes, c)
	}
	return changes, err
}

// Patches calls use with the patch of each file that a snapshot changes under a prefix. Their headers
// have paths from the folder in which the repository was opened. wide adds the enclosing functions.
func (r *Repo) Patches(ctx context.Context, s Snapshot, prefix string, wide bool, use func(diff.Patch) error) error {
	// This is plumbing, which the user's diff and colour settings do not touch.
	args := []string{"diff-tree", "-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none"}
	git, lead := r.Git, r.Prefix
	switch {
	case s.Merging != nil:
		merge, err := r.CommitTree(ctx, s.Work, s.Merging...)
		if err != nil {
			return err
		}
		args, lead = append(args, "--cc", "--no-commit-id", merge), ""
		// No flag keeps a combined diff from obeying -diff, so it runs where there are no attributes.
		git = git.With("GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.store, "GIT_INDEX_FILE="+filepath.Join(r.store, "none"))
		git.folder = r.store
	case wide:
		args = append(args, "--function-context")
		fallthrough
	default:
		args = append(args, "--relative="+r.Prefix, s.Base, s.Work)
	}
	return git.Stream(ctx, func(stdout io.Reader) error {
		return diff.Split(stdout, func(p diff.Patch) error {
			p.Path = lead + p.Path
			return use(p)
		})
	}, append(args, within(prefix)...)...)
}

// CommitTree returns a commit of a tree that only our own object folder has.
func (r *Repo) CommitTree(ctx context.Context, tree string, parents ...string) (string, error) {
	if err := r.OpenStore(); err != nil {
		return "", err
	}
	commit := "tree " + tree + "\n"
	for _, parent := range parents {
		commit += "parent " + parent + "\n"
	}
	commit += "author mirror-mcp <> 0 +0000\ncommitter mirror-mcp <> 0 +0000\n\nsnapshot\n"
	return r.Reading(commit).Line(ctx, "hash-object", "-t", "commit", "-w", "--stdin")
}

// Messages returns those of the last n commits between a snapshot's base and its work, the oldest first.
func (r *Repo) Messages(ctx context.Context, s Snapshot, n int) (messages []string, err error) {
	if s.To == "" || s.From == s.To {
		return nil, nil
	}
	args := []string{"rev-list", "--no-merges", "--reverse", "--max-count=" + strconv.Itoa(n), "--encoding=UTF-8", "--format=%B%x00", s.To}
	if s.From != "" {
		args = append(args, "^"+s.From)
	}
	entries, err := r.Names(ctx, append(args, "--")...)
	for _, entry := range entries {
		if _, message, _ := strings.Cut(strings.TrimSpace(entry), "\n"); message != "" { // The first line is the commit's id.
			messages = append(messages, message)
		}
	}
	return messages, err
}
