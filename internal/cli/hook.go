package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/hook"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/source/program"
)

type hookCommand struct {
	Strategy    string        `placeholder:"NAME" help:"Also ask a model: audit the message, or review the turn's change. Its variable is MIRROR_HOOK, which takes off too."`
	Deliver     string        `setting:"" default:"stop" enum:"stop,wake,prompt" help:"How a review's findings reach the agent: stop, wake or prompt."`
	HostTimeout time.Duration `placeholder:"DURATION" help:"How long the host waits for this hook, if not its default."`
}

// detachedMark is set for the copy of the hook that reviews in the background. It does not start with MIRROR_, since it is no setting.
const detachedMark = "MIRRORMCP_DETACHED"

// errWake is the one end of the hook that is not status 0.
var errWake = errors.New("the agent is to be woken")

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
	wakes := c.Strategy == "review" && c.Deliver == hook.ByWaking
	if wakes { // What cannot be recovered would exit 2, and wake the agent after each turn. This makes it a signal.
		debug.SetTraceback("crash")
	}
	event, reply, cause := c.answer(ctx, p, s)
	if wakes && reply.Agent != "" && !event.IsPrompt() {
		if _, err := fmt.Fprintln(p.Stderr, reply.Agent); err != nil {
			return err
		}
		return errWake
	}
	if out := reply.JSON(event); out != nil {
		err = report.WriteJSON(p.Stdout, out)
	}
	if wrong, ok := errors.AsType[usageError](cause); ok {
		return wrong
	}
	if failure, ok := errors.AsType[*failure.Failure](cause); ok {
		cause = errors.New(failure.What) // Its details may quote the turn.
	}
	if reply.Agent == "" {
		log := slog.New(slog.NewTextHandler(p.Stderr, &slog.HandlerOptions{Level: s.LogLevel}))
		log.Debug("the turn may end", "cause", cmp.Or(cause, errors.New("nothing speaks against it")))
	}
	return err
}

// answer reads the event, and returns what there is to say to it, and why not more.
func (c *hookCommand) answer(ctx context.Context, p *Process, s *settings) (event hook.Event, reply hook.Reply, err error) {
	text, _, err := readText(ctx, "-", p.Stdin)
	if err != nil {
		return event, reply, fmt.Errorf("stdin: %w", err)
	}
	if event, err = hook.ParseEvent(text); err != nil {
		return event, reply, err
	}
	event.Dir, event.Project = cmp.Or(event.Dir, p.Dir), p.Environ.Get("CLAUDE_PROJECT_DIR")
	h := s.hook(p)
	h.Strategy, h.Deliver, h.HostTimeout = c.Strategy, c.Deliver, c.HostTimeout
	h.Detach = func() error { return proc.Detach(p.Args, append(p.Environ, detachedMark+"=1"), text) }
	if p.Environ.Get(detachedMark) != "" {
		return event, reply, h.ReviewDetached(ctx, event)
	}
	reply, err = h.Answer(ctx, event)
	return event, reply, err
}

func (s *settings) hook(p *Process) hook.Hook {
	history, _ := s.setting(p) // If it is wrong, the engine says so.
	return hook.Hook{
		History:        history,
		Engine:         func() (*mirror.Engine, error) { return s.commandEngine(p) },
		Workspace:      s.workspace(p, false),
		Exclude:        s.Exclude,
		Only:           s.Only,
		Environ:        p.Environ,
		DefaultPurpose: unstatedPurpose,
	}
}
