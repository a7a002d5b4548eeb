package hook

import (
	"cmp"
	"context"
	"crypto/rand"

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
		isNew, before := s.Program == "", *s
		// A turn that was interrupted keeps its start, so that its edits are not taken for the user's.
		if w.repo != nil && (s.Start == nil || !s.inTurn()) {
			s.Start, unmarked = w.mark(ctx)
			t.noteUnended(ctx, w, &before, s)
		}
		s.see(t.event)
		s.Open, s.Reported, s.Prompt = true, false, cmp.Or(prompt, s.Prompt)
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
