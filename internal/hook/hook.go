package hook

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/toby/mirror-mcp/internal/hook/claim"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/proc"
)

// A Hook answers a host's events.
type Hook struct {
	// Strategy is audit or review, or empty if no model is to be asked.
	Strategy string
	// HostTimeout is how long the host waits, if not its default.
	HostTimeout time.Duration
	// Engine is called only if a model is needed.
	Engine    func() (*mirror.Engine, error)
	Workspace material.Workspace
	Environ   proc.Environ
	// DefaultPurpose stands in for a request that the transcript does not hold.
	DefaultPurpose string
}

// Stop answers the end of a turn. It returns why the agent should go back, or else nothing and perhaps the cause.
func (h Hook) Stop(ctx context.Context, event Event) (reason string, err error) {
	switch {
	case event.SentBack:
		return "", errors.New("it has been sent back once")
	case h.Strategy == "" && event.Message != nil && !claim.In(*event.Message):
		return "", errors.New("the message claims no check")
	}
	limit := cmp.Or(h.HostTimeout, event.Host.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit-min(limit/4, 5*time.Second), errors.New("the host's time-out is near"))
	defer cancel()

	turn, err := event.Turn(ctx)
	if err != nil {
		return "", err
	}
	if len(event.Background) == 0 { // A task may be a watcher that reruns the checks.
		reason, err = claim.Check(turn)
	}
	if reason != "" || err != nil || h.Strategy == "" {
		return reason, err
	}
	return h.askModel(ctx, event, turn)
}
