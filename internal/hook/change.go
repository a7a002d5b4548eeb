package hook

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/repo"
)

// A change is work that is due for review.
type change struct {
	ID string
	// Began is when its first turn did, and Ended when its last.
	Began, Ended time.Time
	// Snapshot is nil if there are only Files. Only, if set, narrows it to some of its paths.
	Snapshot *repo.Snapshot
	Only     []string
	// Head is the commit that was checked out when it began.
	Head string
	// Files are reviewed whole.
	Files []string
	// Reported is set once a later session has said that it was never reviewed.
	Reported bool
}

// changes returns what the turn has changed since its start, which it moves to now.
func (t *turn) changes(ctx context.Context, w worktree, s *session, own tally) (changes []change, err error) {
	c := change{ID: rand.Text(), Began: s.Seen, Ended: time.Now()}
	if w.repo == nil {
		return t.withFiles(s, c, t.edited()), nil
	}
	end, err := w.mark(ctx)
	if err != nil {
		return nil, err
	}
	start := s.Start
	s.Start = end
	goesOn := s.Open || !own.Ended || own.Sent > 0 || t.event.SentBack || reflect.DeepEqual(start, end)
	if start == nil || s.Prompt != own.Prompt || !goesOn {
		return t.fromTranscript(ctx, w, s, c)
	}
	snapshots, err := w.repo.Since(ctx, *start, *end)
	if errors.Is(err, repo.ErrGone) {
		return t.fromTranscript(ctx, w, s, c)
	}
	for _, snapshot := range slices.Backward(snapshots) {
		if snapshot.Base != snapshot.Work || len(snapshot.Omitted) > 0 {
			c.ID, c.Snapshot, c.Head = rand.Text(), &snapshot, start.To
			changes = append(changes, c)
		}
	}
	return changes, err
}

// fromTranscript is for a turn whose start is not known. It takes what is uncommitted of each edited file, or else all of it.
func (t *turn) fromTranscript(ctx context.Context, w worktree, s *session, c change) ([]change, error) {
	snapshot := s.Start.Snapshot
	uncommitted, err := w.repo.Changed(ctx, snapshot.Base, snapshot.Work)
	var whole []string
	for _, file := range t.edited() {
		path, _ := filepath.Rel(w.repo.Top, repo.Resolve(file))
		path = filepath.ToSlash(path)
		if slices.Contains(uncommitted, path) || slices.ContainsFunc(snapshot.Omitted, func(o repo.Omission) bool { return o.Path == path }) {
			c.Snapshot, c.Head, c.Only = &snapshot, snapshot.To, append(c.Only, path)
		} else {
			whole = append(whole, file)
		}
	}
	snapshot.Merging = nil
	return t.withFiles(s, c, whole), err
}

// withFiles adds to a change whole files, but for those that this turn has had reviewed as they are. It returns none if it is empty.
func (t *turn) withFiles(s *session, c change, files []string) []change {
	for _, file := range files {
		if content, err := readSource(file); err == nil && (!t.event.SentBack || s.Stamps[file] != digest(content)) {
			s.Stamps[file], c.Files = digest(content), append(c.Files, file)
		}
	}
	if c.Snapshot == nil && c.Files == nil {
		return nil
	}
	return []change{c}
}

// narrowed returns the snapshot of a change, less what Only leaves out.
func (c change) narrowed(ctx context.Context, w worktree) (s repo.Snapshot, err error) {
	s = *c.Snapshot
	s.Stored = true
	if err = w.repo.Reopen(ctx, s); err != nil || c.Only == nil {
		return s, err
	}
	s.Omitted = slices.DeleteFunc(slices.Clone(s.Omitted), func(o repo.Omission) bool { return !slices.Contains(c.Only, o.Path) })
	s.Base, err = w.repo.Narrow(ctx, s.Base, s.Work, c.Only)
	return s, err
}

// part returns the change to some of its files, which are named as in a result.
func (c change) part(work *material.Material, names ...string) change {
	part := change{ID: rand.Text(), Began: c.Began, Ended: c.Ended, Head: c.Head}
	for _, name := range names {
		if path, ok := work.PathOf(name); ok && slices.Contains(work.Changed, name) {
			part.Snapshot, part.Only = c.Snapshot, append(part.Only, path)
		} else if slices.Contains(work.Named, name) {
			part.Files = append(part.Files, filepath.Join(work.Root, name))
		}
	}
	if part.Snapshot == nil && part.Files == nil { // It was a file that was looked up.
		part.Snapshot, part.Files = c.Snapshot, c.Files
	}
	return part
}
