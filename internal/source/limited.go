package source

import (
	"cmp"
	"context"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/text"
)

// defaultTimeout leaves a model the time to think.
const defaultTimeout = 10 * time.Minute

// limited holds a model to the rules that all share: --concurrency,
// --timeout, and no secret in anything that it returns.
type limited struct {
	model   model.Model
	slots   chan struct{}
	timeout time.Duration
	environ proc.Environ
}

func limit(m model.Model, opts Options) model.Model {
	return &limited{m, make(chan struct{}, opts.Concurrency), cmp.Or(opts.Timeout, defaultTimeout), opts.Environ}
}

func (l *limited) Complete(ctx context.Context, p model.Prompt) (model.Reply, error) {
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
	case <-ctx.Done():
		return model.Reply{}, context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, l.timeout,
		failure.New("no reply within "+l.timeout.String(), "raise --timeout, or lower max_tokens"))
	defer cancel()

	reply, err := l.model.Complete(ctx, p)
	if err != nil && ctx.Err() != nil {
		return model.Reply{}, context.Cause(ctx)
	}
	secrets := secretsIn(l.environ)
	if err != nil {
		f := failure.Of(err)
		// Clipping comes last, or it could leave half a key.
		return model.Reply{}, failure.New(f.What, "%s", text.OneLine(secrets.hide(f.Details, minAPIKey), 700)).Because(f.Kind)
	}
	for i, warning := range reply.Warnings {
		reply.Warnings[i] = secrets.hide(warning, minAPIKey)
	}
	if hidden := secrets.hide(reply.Text, minSecret); hidden != reply.Text {
		reply.Text = hidden
		reply.Warnings = append(reply.Warnings, "a reply held a key from this server's environment, which now reads [redacted]")
	}
	reply.Cut = secrets.hide(reply.Cut, minAPIKey)
	reply.Model = secrets.hide(reply.Model, minSecret)
	return reply, nil
}
