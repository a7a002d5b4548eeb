package repo

import (
	"context"
	"path/filepath"
	"strings"
)

// A Submodule is one with uncommitted work. A snapshot holds its files under its path, as if they were the repository's own.
type Submodule struct {
	Path string
	// Base is the tree of its HEAD, which is in the folder Objects.
	Base, Objects string
}

// MovedPointer is why a submodule's other commit is not reviewed.
const MovedPointer = "a submodule's pointer; its commits are another repository's"

func (r *Repo) addSubmodules(ctx context.Context, s *Snapshot, paths []string, omit Omitter) error {
	for _, path := range paths {
		inner, err := NewGit(filepath.Join(r.Top, path), r.environ, false).Open(ctx)
		if err != nil {
			return err
		}
		inner.writeTo(r.store)
		work, err := inner.uncommitted(ctx, omit)
		if err != nil {
			return err
		}
		if pointer, _ := r.Entries(ctx, s.Base, path); len(pointer) == 0 || pointer[0].ID != work.To {
			s.Omitted = append(s.Omitted, Omission{Path: path, Reason: MovedPointer, Stamp: work.To})
		}
		for _, sub := range append([]Submodule{{Base: work.Base, Objects: inner.objects}}, work.Submodules...) {
			sub.Path = strings.TrimSuffix(path+"/"+sub.Path, "/")
			s.Submodules = append(s.Submodules, sub)
			r.readAlso(sub.Objects)
		}
		for _, file := range work.Untracked {
			s.Untracked = append(s.Untracked, path+"/"+file)
		}
		for _, o := range work.Omitted {
			o.Path = path + "/" + o.Path
			s.Omitted = append(s.Omitted, o)
		}
		if s.Work, err = r.graft(ctx, s.Work, path, work.Work); err != nil {
			return err
		}
	}
	var err error
	s.Base, err = r.Expand(ctx, s.Base, s.Submodules)
	return err
}

// Expand returns a tree with the submodules' committed files, unless it has files there already.
func (r *Repo) Expand(ctx context.Context, tree string, submodules []Submodule) (string, error) {
	for _, sub := range submodules {
		there, err := r.Entries(ctx, tree, sub.Path)
		if err == nil && (len(there) == 0 || there[0].Mode == Gitlink) {
			tree, err = r.graft(ctx, tree, sub.Path, sub.Base)
		}
		if err != nil {
			return "", err
		}
	}
	return tree, nil
}

// graft returns a tree with another in place of what it had at a path.
func (r *Repo) graft(ctx context.Context, tree, path, subtree string) (string, error) {
	entries, err := r.List(ctx, subtree, "")
	if err != nil {
		return "", err
	}
	for i := range entries {
		entries[i].Path = path + "/" + entries[i].Path
	}
	return r.Replace(ctx, tree, append([]Entry{{Path: path}}, entries...))
}
