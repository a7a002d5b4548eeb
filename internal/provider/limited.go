package provider

import (
	"context"
	"time"

	"github.com/toby/mirror-mcp/internal/model"
)

// limited holds a source to the rules that all share: --concurrency,
// --timeout, and no secret in anything that it returns.
type limited struct {
	source  model.Source
	slots   chan struct{}
	timeout time.Duration
	secrets secrets
}

func (l *limited) Complete(ctx context.Context, p model.Prompt) (model.Reply, error) {
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
	case <-ctx.Done():
		return model.Reply{}, context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, l.timeout,
		model.Fail("no reply within "+l.timeout.String(), "raise --timeout, or lower max_tokens"))
	defer cancel()

	reply, err := l.source.Complete(ctx, p)
	if err != nil && ctx.Err() != nil {
		return model.Reply{}, context.Cause(ctx)
	}
	if err != nil {
		failure := model.AsFailure(err)
		// Clipping comes last, or it could leave half a key.
		return model.Reply{}, model.Fail(failure.What, "%s", model.OneLine(l.secrets.hide(failure.Details), 700))
	}
	reply.Text, reply.Model = l.secrets.hide(reply.Text), l.secrets.hide(reply.Model)
	return reply, nil
}
