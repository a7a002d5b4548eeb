package hook

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/text"
)

// recall has a review check the open findings whose code has changed, and those for which the change may be the agent's fix.
func (t *turn) recall(all *state, c change) mirror.Recall {
	recall := mirror.Recall{OnlyChanged: true}
	for _, had := range all.Told {
		if had.ID != "" && !had.Rechecked && t.precedes(had, c) {
			recall.Due = append(recall.Due, had.ID)
		}
	}
	return recall
}

// precedes reports whether the agent was told of a finding before it made a change.
func (t *turn) precedes(had *told, c change) bool {
	return had.Session == t.event.sessionKey() && had.At.Before(c.Ended)
}

// noteDismissals tells the user of each new dismissal that may be the agent's: one of a finding that it was told of, or one made during its turn.
func (t *turn) noteDismissals(ctx context.Context, w worktree, all *state, s *session) {
	h, _ := t.History.Open(ctx, w.repo, w.workspace.Root)
	if h == nil {
		return
	}
	dismissed, here, err := h.Dismissals()
	if err != nil { // A review says what is wrong with the history.
		return
	}
	ids := slices.Sorted(maps.Keys(dismissed))
	for _, id := range ids {
		f, had := dismissed[id], all.Told[id]
		if _, known := slices.BinarySearch(all.Dismissed, id); known || had == nil && (!here[id] || t.event.IsPrompt() || all.Dismissed == nil) {
			continue
		}
		to := s
		if had != nil {
			to = all.Sessions[had.Session]
		}
		if to.Seen.Before(s.Began) { // It may be gone.
			to = s
		}
		to.notify(fmt.Sprintf("a finding was dismissed: %s: %s. The reason was %q. To reopen it: %s",
			f.Where(), text.OneLine(f.Title, 200), text.OneLine(f.Reason, 500), t.findingsCommand("reopen", id)))
	}
	all.Dismissed = append([]string{}, ids...)
	s.Waiting = slices.DeleteFunc(s.Waiting, func(w waiting) bool { return slices.Contains(ids, w.ID) })
}
