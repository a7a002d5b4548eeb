package hook

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/text"
)

// maxStartUp is how long a detached review may take to get its lock.
const maxStartUp = 5 * time.Second

// catchUp has a new session take over what earlier ones left behind, and says if a review is still running.
func (t *turn) catchUp(ctx context.Context, w worktree, all *state, s *session, isNew bool) {
	locked, awaited := isLocked(w.reviewLock()), s.Awaits
	running := func(s *session) bool { return len(s.Due) > 0 && (locked || time.Since(s.Queued) < maxStartUp) }
	s.Awaits = nil
	for _, key := range slices.Sorted(maps.Keys(all.Sessions)) {
		other := all.Sessions[key]
		if other == s || !isNew && !slices.Contains(awaited, key) || !other.Seen.Before(s.Began) { // One that has gone on since speaks for itself.
			continue
		}
		t.noteUnended(ctx, w, other, s)
		if running(other) {
			s.Awaits = append(s.Awaits, key)
			continue
		}
		s.Waiting, other.Waiting = append(s.Waiting, other.Waiting...), nil
		s.Notices = append(s.Notices, other.takeNotices()...)
		for i, c := range other.Due {
			if !c.Reported { // It stays due, should that session go on.
				other.Due[i].Reported = true
				t.noteUnreviewed(ctx, w, s, c, "an earlier session's change to %s was never reviewed")
			}
		}
	}
	if running(s) || s.Awaits != nil {
		s.notify("the review of an earlier turn is still running; what it finds will follow")
	}
}

// noteUnended tells a session's user of the edits since the start of a turn that did not end. No host says whether it was quit.
func (t *turn) noteUnended(ctx context.Context, w worktree, other, s *session) {
	if !other.Open || other.Reported || other.Start == nil || s.Start == nil || other.Start.Work == s.Start.Work {
		return
	}
	other.Reported = true
	if snapshots, err := w.repo.Since(ctx, *other.Start, *s.Start); err == nil {
		t.noteUnreviewed(ctx, w, s, change{Snapshot: &snapshots[0], Head: other.Start.To}, "the change to %s is from a turn that has not ended, so it has not been reviewed")
	}
}

// noteUnreviewed tells the user how to review a change by hand, if it has any code. The sentence takes its files.
func (t *turn) noteUnreviewed(ctx context.Context, w worktree, s *session, c change, sentence string) {
	if c.Snapshot != nil && w.repo != nil {
		snapshot, err := c.narrowed(ctx, w)
		if c.Snapshot = &snapshot; err != nil {
			return
		}
	}
	if work, err := t.read(ctx, w, c); err == nil && len(codeIn(work)) > 0 {
		s.notify(fmt.Sprintf(sentence, text.SomeOf(codeIn(work), maxNames)) + ". To review it: " + t.reviewCommand(c, codeIn(work)))
	}
}
