package repo

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// A Mark is a work tree at one moment, from which [Repo.Since] can tell what was done there. It survives JSON.
type Mark struct {
	// Snapshot is of all that is uncommitted.
	Snapshot
	// Move is from [Git.LastMove].
	Move string
}

// Since returns the work that was done between two marks, committed or not, less what a switch, pull, merge or rebase brought in.
// The first snapshot ends in the files as they are. Any others are of commits that were left on another branch.
func (r *Repo) Since(ctx context.Context, start, end Mark) ([]Snapshot, error) {
	here := end.Snapshot
	here.Base, here.From, here.Merging = start.Work, start.To, nil
	here.Omitted = slices.DeleteFunc(slices.Clone(end.Omitted), func(o Omission) bool { return slices.Contains(start.Omitted, o) })
	if start.Move == end.Move && start.Work == end.Work {
		return []Snapshot{here}, nil
	}
	here.Stored = true
	err := cmp.Or(r.OpenStore(), r.Reopen(ctx, start.Snapshot))
	if err != nil {
		return nil, err
	}
	moves := r.movesSince(ctx, start)
	var elsewhere []Snapshot
	if !slices.Equal(start.Merging, end.Merging) || slices.ContainsFunc(moves, func(m move) bool { return m.action == "commit (merge)" || r.bringsIn(ctx, m) }) {
		here.From = here.To // Others' messages lie between the two.
		if here.Base, elsewhere, err = r.beforeOwnWork(ctx, start, end, moves); err != nil {
			return nil, err
		}
	}
	here.Base, err = r.alignSubmodules(ctx, here.Base, start, end)
	return append([]Snapshot{here}, elsewhere...), err
}

// beforeOwnWork returns the files as they would be had nothing been done but to bring work in, and the commits that they lack.
func (r *Repo) beforeOwnWork(ctx context.Context, start, end Mark, moves []move) (base string, elsewhere []Snapshot, err error) {
	if base, err = r.merged(ctx, end.Base, end.Merging); err != nil {
		return "", nil, err
	}
	for _, m := range slices.Backward(moves) {
		if !m.isCommit() {
			continue
		}
		commit, err := r.changeOf(ctx, m)
		switch last := len(elsewhere) - 1; {
		case err != nil:
		case !r.LeftBehind(ctx, m.to, end.To):
			base, err = r.Apply(ctx, base, commit.Work, commit.Base)
		case last >= 0 && elsewhere[last].From == m.to:
			elsewhere[last].Base, elsewhere[last].From = commit.Base, commit.From
		default:
			elsewhere = append(elsewhere, commit)
		}
		if err != nil {
			return "", nil, err
		}
	}
	for i, s := range elsewhere {
		if elsewhere[i].Base, err = r.withEarlierWork(ctx, s.Base, s.Work, start); err != nil {
			return "", nil, err
		}
	}
	base, err = r.withEarlierWork(ctx, base, end.Work, start)
	return base, elsewhere, err
}

// changeOf returns what a commit changed. Of a merge, that is what git would not have done by itself.
func (r *Repo) changeOf(ctx context.Context, m move) (s Snapshot, err error) {
	s = Snapshot{From: m.from, To: m.to, Stored: true}
	if s.Work, err = r.TreeOf(ctx, m.to); err != nil {
		return s, err
	}
	if s.Base, err = r.TreeOf(ctx, m.from); err != nil || m.action != "commit (merge)" {
		return s, err
	}
	parents, err := r.Output(ctx, "rev-parse", m.to+"^@")
	if err == nil {
		s.Base, err = r.merged(ctx, s.Base, strings.Fields(parents))
	}
	return s, err
}

// merged returns the tree of the first of some commits with the others merged into it.
func (r *Repo) merged(ctx context.Context, tree string, commits []string) (_ string, err error) {
	for _, other := range commits[min(1, len(commits)):] {
		fork, _ := r.Line(ctx, "merge-base", commits[0], other) // Unrelated histories have none.
		if fork, err = r.TreeOf(ctx, fork); err != nil {
			return "", err
		}
		if tree, err = r.Apply(ctx, tree, fork, other+"^{tree}"); err != nil {
			return "", err
		}
	}
	return r.Line(ctx, "rev-parse", tree)
}

// withEarlierWork adds to a base what was already there, uncommitted, at the start.
func (r *Repo) withEarlierWork(ctx context.Context, base, work string, start Mark) (string, error) {
	touched, err := r.Changed(ctx, base, work)
	if err != nil {
		return "", err
	}
	committed, err := r.merged(ctx, start.Base, start.Merging)
	if err != nil {
		return "", err
	}
	if base, err = r.Apply(ctx, base, committed, start.Work); err != nil {
		return "", err
	}
	different, err := r.Changed(ctx, start.Work, work)
	if err != nil {
		return "", err
	}
	return r.Narrow(ctx, base, work, slices.DeleteFunc(touched, func(path string) bool { return !slices.Contains(different, path) }))
}

// alignSubmodules gives a base each submodule in the form that the work has it: as its files, or as a pointer.
func (r *Repo) alignSubmodules(ctx context.Context, base string, start, end Mark) (string, error) {
	for _, sub := range start.Submodules {
		pointer, err := r.Entries(ctx, end.Work, sub.Path)
		if err == nil && len(pointer) == 1 && pointer[0].Mode == Gitlink {
			base, err = r.Replace(ctx, base, pointer)
		}
		if err != nil {
			return "", err
		}
	}
	return r.Expand(ctx, base, end.Submodules)
}
