package repo

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Edit is a file that differs on disk from what is staged.
type Edit struct {
	// Path is from the top of the outermost repository, and File is where it lies.
	Path, File string
	// Info is nil if it was deleted.
	Info      fs.FileInfo
	Untracked bool
}

// An Omitter returns those of the edits that a snapshot is not to copy.
type Omitter func([]Edit) []Omission

// A status is what git status says, less what is staged.
type status struct {
	head string
	// staged is set if the index differs from HEAD.
	staged bool
	edits  []Edit
	// dirty are the submodules with work in them, and nested the repositories that are none.
	dirty, nested []string
}

func (r *Repo) status(ctx context.Context) (s status, err error) {
	args := []string{"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=all", "--ignore-submodules=none", "--no-renames"}
	if r.Prefix != "" { // Any path makes it slower.
		args = append(args, within(r.Prefix)...)
	}
	lines, err := r.Names(ctx, args...)
	for _, line := range lines {
		switch kind, rest, _ := strings.Cut(line, " "); {
		case strings.HasPrefix(line, "# branch.oid ") && !strings.HasSuffix(line, "(initial)"):
			s.head = strings.TrimPrefix(line, "# branch.oid ")
		case kind == "?" && strings.HasSuffix(rest, "/"):
			s.nested = append(s.nested, strings.TrimSuffix(rest, "/"))
		case kind == "?":
			s.edits = append(s.edits, r.edit(rest, true, false))
		case kind == "1", kind == "u":
			fields := strings.SplitN(rest, " ", map[string]int{"1": 8, "u": 10}[kind])
			state, submodule, path := fields[0], fields[1], fields[len(fields)-1]
			if s.staged = s.staged || state[0] != '.'; state[1] != '.' {
				s.edits = append(s.edits, r.edit(path, false, kind == "1" && state[1] == 'D'))
			}
			if submodule[0] == 'S' && submodule[2:] != ".." {
				s.dirty = append(s.dirty, path)
			}
		}
	}
	return s, err
}

func (r *Repo) edit(path string, untracked, deleted bool) Edit {
	e := Edit{Path: path, File: filepath.Join(r.Top, path), Untracked: untracked}
	if !deleted {
		e.Info, _ = os.Lstat(e.File) // It may have gone since.
	}
	return e
}

// uncommitted fixes all that differs from HEAD, through a temporary index and our own object folder.
func (r *Repo) uncommitted(ctx context.Context, omit Omitter) (Snapshot, error) {
	status, err := r.status(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	s, err := r.onHead(ctx, status.head)
	if err != nil {
		return s, err
	}
	s.Omitted = omit(status.edits)
	omitted := map[string]bool{}
	for _, o := range s.Omitted {
		omitted[o.Path] = true
	}
	var copied, deleted []string
	for _, e := range status.edits {
		switch {
		case omitted[e.Path]:
		case e.Info == nil:
			deleted = append(deleted, e.Path)
		case e.Untracked:
			copied, s.Untracked = append(copied, e.Path), append(s.Untracked, e.Path)
		default:
			copied = append(copied, e.Path)
		}
	}
	for _, path := range status.nested {
		s.Omitted = append(s.Omitted, r.nested(path))
	}
	if !status.staged && len(copied)+len(deleted) == 0 {
		return s, nil
	}
	err = r.withIndex(r.index, func(git Git) error {
		filtered, err := r.filtered(ctx, s.Untracked)
		if err != nil {
			return err
		}
		copied = slices.DeleteFunc(copied, func(path string) bool { return slices.Contains(filtered, path) })
		if err := cmp.Or(
			git.updateIndex(ctx, deleted, "--force-remove", "--stdin"),
			git.updateIndex(ctx, copied, "--add", "--remove", "--replace", "--stdin"),
			r.addUnfiltered(ctx, git, filtered),
		); err != nil {
			return err
		}
		return s.writeWork(ctx, git)
	})
	if err != nil {
		return s, err
	}
	return s, r.addSubmodules(ctx, &s, status.dirty, omit)
}

func (g Git) updateIndex(ctx context.Context, lines []string, args ...string) error {
	if len(lines) == 0 {
		return nil
	}
	if _, err := g.Reading(terminated(lines)).Output(ctx, append([]string{"update-index", "-z"}, args...)...); err != nil {
		return cmp.Or(context.Cause(ctx), unwritten(err))
	}
	return nil
}

// nested explains a repository in the work tree that is no submodule.
func (r *Repo) nested(path string) Omission {
	if inner, err := os.ReadFile(filepath.Join(r.Top, path, ".git")); err == nil {
		gitDir := strings.TrimSpace(strings.TrimPrefix(string(inner), "gitdir:"))
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(r.Top, path, gitDir)
		}
		if Holds(filepath.Join(r.CommonDir, "worktrees"), Resolve(gitDir)) {
			return Omission{Path: path, Reason: "another worktree of this repository"}
		}
	}
	return Omission{Path: path, Reason: "a repository of its own; pass it as directory", Unread: true}
}
