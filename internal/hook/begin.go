package hook

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/text"
)

// begin answers a prompt event: it marks where the turn starts, and passes on what has waited for it. It asks no model.
func (t *turn) begin(ctx context.Context) (reply Reply, err error) {
	var prompt string
	err = t.count(ctx, func(c *count) {
		if !t.event.isOurs() {
			prompts := append(c.Prompts, text.Clip(t.event.Prompt, 4000))
			*c = count{Prompt: rand.Text(), Prompts: prompts[max(len(prompts)-maxRequests, 0):]}
		}
		prompt = c.Prompt
	})
	if err != nil {
		return reply, err
	}
	w, err := t.worktree(ctx, t.event.Dir)
	if err != nil {
		return reply, err
	}
	var unmarked error
	err = t.update(ctx, w, func(all *state, s *session) {
		isNew := s.Program == ""
		// A turn that was interrupted keeps its start, so that its edits are not taken for the user's.
		if w.repo != nil && (s.Start == nil || !s.inTurn()) {
			s.Start, unmarked = w.mark(ctx)
		}
		s.see(t.event)
		s.Open, s.Prompt = true, cmp.Or(prompt, s.Prompt)
		if !t.event.isOurs() {
			t.catchUp(ctx, w, all, s, isNew)
			t.noteDismissals(ctx, w, all, s)
			reply.Agent = t.tell(all, s, maxReplyBytes)
		}
		reply.Notices = s.takeNotices()
	})
	if err != nil {
		return Reply{}, err
	}
	return reply, unmarked
}

// maxStartUp is how long a detached review may take to get its lock.
const maxStartUp = 5 * time.Second

// catchUp takes over what earlier sessions left behind, and says if a review is still running.
func (t *turn) catchUp(ctx context.Context, w worktree, all *state, s *session, isNew bool) {
	locked, awaited := isLocked(w.reviewLock()), s.Awaits
	running := func(s *session) bool { return len(s.Due) > 0 && (locked || time.Since(s.Queued) < maxStartUp) }
	s.Awaits = nil
	for _, key := range slices.Sorted(maps.Keys(all.Sessions)) {
		switch other := all.Sessions[key]; {
		case other == s, !isNew && !slices.Contains(awaited, key), other.Seen.After(s.Began):
		case running(other):
			s.Awaits = append(s.Awaits, key)
		case !other.inTurn():
			s.Waiting, other.Waiting = append(s.Waiting, other.Waiting...), nil
			s.Notices = append(s.Notices, other.takeNotices()...)
			t.noteUnreviewed(ctx, w, other, s)
		}
	}
	if running(s) || s.Awaits != nil {
		s.notify("the review of an earlier turn is still running; what it finds will follow")
	}
}

// noteUnreviewed tells a session's user of the changes that another never had reviewed. They stay due, should it go on.
func (t *turn) noteUnreviewed(ctx context.Context, w worktree, other, s *session) {
	for i, c := range other.Due {
		if c.Reported {
			continue
		}
		other.Due[i].Reported = true
		if files := c.code(ctx, w); len(files) > 0 {
			s.notify(fmt.Sprintf("an earlier session's change to %s was never reviewed. To review it: %s", list(files), t.reviewCommand(c, files)))
		}
	}
}
