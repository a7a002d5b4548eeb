package hook

import (
	"context"
	"time"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
)

// An Outcome is how a review ended: with a verdict and its cost, or with a failure.
type Outcome struct {
	At       time.Time
	Verdict  finding.Verdict
	Metadata mirror.Metadata
	Failure  string
}

// A Status is what the hook has done in a work tree.
type Status struct {
	// Program is the host that last sent an event, at Seen. It is empty if none has.
	Program string
	Seen    time.Time
	// Due counts the changes that are yet to be reviewed.
	Due     int
	Running bool
	// Last is nil if there has been no review.
	Last *Outcome
}

// Status reports on the work tree that a folder is in.
func (h Hook) Status(ctx context.Context, dir string) (Status, error) {
	w, err := h.worktree(ctx, dir)
	if err != nil {
		return Status{}, err
	}
	all, _ := load[state](w.path)
	status := Status{Last: all.Last, Running: len(all.Sessions) > 0 && isLocked(w.reviewLock())}
	for _, s := range all.Sessions {
		if status.Due += len(s.Due); s.Seen.After(status.Seen) {
			status.Program, status.Seen = s.Program, s.Seen
		}
	}
	return status, nil
}
