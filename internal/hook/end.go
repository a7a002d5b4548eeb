package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/text"
)

// end answers the end of a turn under review: its change becomes due, and all that is due is reviewed.
func (t *turn) end(ctx context.Context) (Reply, error) {
	working, cancel := t.inTime(ctx)
	defer cancel()
	var falseReport string
	if t.Deliver == AtStop {
		falseReport, _ = t.checkClaims() // The review needs no transcript.
	}
	w, err := t.worktree(working, t.event.Dir)
	due := false
	if err == nil {
		due, err = t.queue(working, w)
	}
	var failed error
	switch {
	case err != nil, !due:
	case t.Deliver == AtPrompt:
		if failed = t.Detach(); failed != nil {
			err = t.update(ctx, w, func(_ *state, s *session) { s.fail(failed) })
		}
	default:
		failed = t.reviewDue(working, w)
	}
	var reply Reply
	if err == nil {
		reply, err = t.deliver(ctx, w, falseReport) // If the host has quit, ctx has ended, and the findings keep waiting.
	}
	if err != nil && ctx.Err() == nil {
		reply = Reply{Agent: falseReport, Notices: []string{fmt.Sprintf("this turn may not have been reviewed: %v", err)}}
	}
	return reply, errors.Join(err, failed)
}

// queue makes the turn's change due, and reports whether anything is.
func (t *turn) queue(ctx context.Context, w worktree) (due bool, err error) {
	var own tally
	err = t.count(ctx, func(c *count) {
		tally := t.tally(c)
		own, tally.Ended = *tally, true
	})
	if err != nil {
		return false, err
	}
	err = t.update(ctx, w, func(_ *state, s *session) {
		start := s.Start
		changes, err := t.changes(ctx, w, s, own)
		if err != nil {
			s.notifyOnce(failure.Of(err).What, fmt.Sprintf("this turn's change could not be read, so it has not been reviewed: %v", err))
		}
		s.see(t.event)
		s.Open = err != nil && start != nil && s.Start == start // With no snapshot of its end, the next turn takes this one in.
		s.Prompt, s.Due = own.Prompt, append(s.Due, changes...)
		s.holdBack()
		if due = len(s.Due) > 0; due {
			s.Queued = time.Now()
		}
	})
	return due, err
}

// maxDetached ends a detached review that no host's time-out would.
const maxDetached = 30 * time.Minute

// ReviewDetached reviews what the end of a turn has left due. What it has to say waits for the next prompt event.
func (h Hook) ReviewDetached(ctx context.Context, event Event) error {
	ctx, cancel := context.WithTimeoutCause(ctx, maxDetached, failure.New("the review took too long", "name a faster model in MIRROR_MODEL"))
	defer cancel()
	w, err := h.worktree(ctx, event.Dir)
	if err != nil {
		return err
	}
	return h.turn(ctx, event).reviewDue(ctx, w)
}

// deliver returns what is to be said at the end of the turn. The rest waits for the next prompt event.
func (t *turn) deliver(ctx context.Context, w worktree, falseReport string) (reply Reply, err error) {
	var unwritten error
	err = t.count(ctx, func(c *count) {
		own := t.tally(c)
		unwritten = t.update(ctx, w, func(all *state, s *session) {
			t.noteDismissals(ctx, w, all, s)
			if own.Challenged || own.Sent >= maxSent {
				falseReport = ""
			}
			if t.Deliver != AtPrompt && own.Sent < maxSent {
				reply.Agent = text.Paragraphs(falseReport, t.tell(all, s, maxReplyBytes-len(falseReport)))
			}
			if reply.Agent != "" {
				own.Sent, own.Challenged = own.Sent+1, own.Challenged || falseReport != ""
			}
			if t.Deliver == ByWaking || !t.event.Host.showsNotices() && t.Deliver == AtPrompt { // No one would see them.
				return
			}
			if t.Deliver == AtStop && reply.Agent == "" {
				t.noteLeft(s)
			}
			reply.Notices = s.takeNotices()
		})
	})
	return reply, cmp.Or(err, unwritten)
}
