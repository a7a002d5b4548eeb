package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/hook"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/source/program"
)

type hookCommand struct {
	Strategy    string        `placeholder:"NAME" help:"Also ask a model: audit the message, or review the files that the turn edited. Its variable is MIRROR_HOOK, which takes off too."`
	HostTimeout time.Duration `placeholder:"DURATION" help:"How long the host waits for this hook, if not its default."`
}

func (c *hookCommand) Run(ctx context.Context, p *Process, s *settings) (err error) {
	defer func() {
		if recover() != nil { // The value may hold users' text.
			err = errors.New("the hook met a fault of its own, and lets the turn end")
		}
	}()
	variable := p.Environ.Get("MIRROR_HOOK")
	if variable == "off" || program.Inside(p.Environ, p.Dir) {
		return nil
	}
	if c.Strategy = cmp.Or(c.Strategy, variable); !slices.Contains([]string{"", "audit", "review"}, c.Strategy) {
		return usage("the hook's strategy is audit or review, not %q; check --strategy and MIRROR_HOOK", c.Strategy)
	}
	if isTerminal(p.Stdin) {
		return usage("hook reads a host's event on stdin; see mirror-mcp hook --help")
	}
	reason, err := c.answer(ctx, p, s)
	if _, wrong := errors.AsType[usageError](err); wrong {
		return err
	}
	if failure, ok := errors.AsType[*failure.Failure](err); ok {
		err = errors.New(failure.What) // Its details may quote the turn.
	}
	if reason == "" {
		log := slog.New(slog.NewTextHandler(p.Stderr, &slog.HandlerOptions{Level: s.LogLevel}))
		log.Debug("the turn may end", "cause", cmp.Or(err, errors.New("nothing speaks against it")))
		return nil
	}
	return report.WriteJSON(p.Stdout, hook.Block(reason))
}

// answer returns why the agent should go back, or nothing.
func (c *hookCommand) answer(ctx context.Context, p *Process, s *settings) (reason string, err error) {
	text, _, err := readText(ctx, "-", p.Stdin)
	if err != nil {
		return "", fmt.Errorf("stdin: %w", err)
	}
	event, err := hook.ParseEvent(text)
	if err != nil {
		return "", err
	}
	event.Dir, event.Project = cmp.Or(event.Dir, p.Dir), p.Environ.Get("CLAUDE_PROJECT_DIR")
	h := hook.Hook{
		Strategy:       c.Strategy,
		HostTimeout:    c.HostTimeout,
		Engine:         func() (*mirror.Engine, error) { return s.commandEngine(p) },
		Workspace:      s.workspace(p, false),
		Environ:        p.Environ,
		DefaultPurpose: unstatedPurpose,
	}
	return h.Stop(ctx, event)
}
