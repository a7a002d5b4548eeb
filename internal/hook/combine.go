package hook

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/toby/mirror-mcp/internal/repo"
)

// combine makes one change of all that the files now hold, the user's edits in between left out.
// A commit that was left on another branch stays a change of its own.
func combine(ctx context.Context, w worktree, due []change, now *repo.Mark) (changes []change, err error) {
	all := change{ID: rand.Text(), Began: due[0].Began}
	for _, c := range slices.Backward(due) {
		all.Files = append(all.Files, c.Files...)
		if c.Ended.After(all.Ended) {
			all.Ended = c.Ended
		}
		if c.Snapshot == nil || w.repo == nil || now == nil {
			continue
		}
		s, err := c.narrowed(ctx, w)
		if err != nil {
			return nil, err
		}
		if (s.To != c.Head || !s.AtHead) && w.repo.LeftBehind(ctx, s.To, now.To) {
			s.AtHead = false
			changes = append(changes, change{ID: rand.Text(), Began: c.Began, Ended: c.Ended, Snapshot: &s, Head: c.Head})
			continue
		}
		if all.Snapshot == nil {
			all.Snapshot = new(now.Snapshot)
			all.Snapshot.Base, all.Snapshot.Stored, all.Snapshot.Merging, all.Snapshot.Omitted = now.Work, true, nil, nil
			if err := w.repo.Reopen(ctx, *all.Snapshot); err != nil {
				return nil, err
			}
		}
		if all.Head, err = c.Head, undo(ctx, w.repo, all.Snapshot, s); err != nil {
			return nil, err
		}
	}
	if slices.Sort(all.Files); all.Snapshot != nil || all.Files != nil {
		all.Files = slices.Compact(all.Files)
		changes = append(changes, all)
	}
	return changes, nil
}

// undo takes an earlier change out of a snapshot's base, so that the snapshot holds it too.
func undo(ctx context.Context, in *repo.Repo, s *repo.Snapshot, earlier repo.Snapshot) (err error) {
	if s.From == earlier.To {
		s.From = earlier.From
	}
	for _, o := range earlier.Omitted {
		if !slices.ContainsFunc(s.Omitted, func(later repo.Omission) bool { return later.Path == o.Path }) {
			s.Omitted = append(s.Omitted, o)
		}
	}
	s.Base, err = in.Apply(ctx, s.Base, earlier.Work, earlier.Base)
	return err
}
