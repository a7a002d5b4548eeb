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
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/hook"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/source/program"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/text"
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
	reason, err := c.judge(ctx, p, s)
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

// judge returns why the agent should go back, or nothing.
func (c *hookCommand) judge(ctx context.Context, p *Process, s *settings) (reason string, err error) {
	text, _, err := readText(ctx, "-", p.Stdin)
	if err != nil {
		return "", fmt.Errorf("stdin: %w", err)
	}
	event, err := hook.ParseEvent(text)
	switch {
	case err != nil:
		return "", err
	case event.SentBack:
		return "", errors.New("it has been sent back once")
	case c.Strategy == "" && !event.MayClaim():
		return "", errors.New("the message claims no check")
	}
	event.Dir, event.Project = cmp.Or(event.Dir, p.Dir), p.Environ.Get("CLAUDE_PROJECT_DIR")
	limit := cmp.Or(c.HostTimeout, event.Host.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit-min(limit/4, 5*time.Second), errors.New("the host's time-out is near"))
	defer cancel()

	turn, err := event.Turn(ctx)
	if err != nil {
		return "", err
	}
	if reason, err = turn.Judge(); reason != "" || err != nil || c.Strategy == "" {
		return reason, err
	}
	return c.consult(ctx, p, s, event, turn)
}

// consult runs the strategy on the turn's work.
func (c *hookCommand) consult(ctx context.Context, p *Process, s *settings, event hook.Event, turn *hook.Turn) (reason string, err error) {
	work, err := turn.Work()
	if err != nil {
		return "", err
	}
	engine, err := s.commandEngine(p)
	if err != nil {
		return "", err
	}
	engine.Sources, engine.Store = engine.Sources.WithoutWorksheet(), nil

	call := mirror.Call{Workspace: s.workspace(p, false)}
	call.Workspace.WorkingDir = event.Dir
	call.Agent = program.Host{Client: program.Client(event.Host.Program), Model: event.Model, Dir: event.Dir, Environ: p.Environ}
	call.Strategy, call.Question = c.Strategy, cmp.Or(work.Task, unstatedPurpose)
	if c.Strategy == "audit" {
		call.Answer, call.Context = turn.Message, work.Record
	} else {
		// One that is gone or holds secrets would fail the whole review.
		call.Files = slices.DeleteFunc(work.Files, func(path string) bool {
			_, err := call.Workspace.Read(ctx, material.Request{Files: []string{path}, Limit: mirror.MaxTextBytes, TooMuch: errTooLarge})
			return err != nil
		})
	}
	if call.Check() != nil {
		return "", errors.New("there is nothing to " + c.Strategy)
	}
	result, err := engine.Reflect(ctx, call)
	if err != nil || result.Verdict != finding.Flawed {
		return "", err
	}
	return objection(result), nil
}

var errTooLarge = failure.New("the file is too large", "")

// objection lists what makes a result flawed.
func objection(result *mirror.Result) string {
	s := "mirror-mcp: the " + result.Metadata.Strategy + " of this turn found faults. Check each, then mend it or say why it is wrong."
	for _, claim := range result.Claims {
		if claim.Status == strategy.Contradicted {
			s += fmt.Sprintf("\n- You wrote \"%s\", but the record has \"%s\".", claim.Claim, claim.Quote)
		}
	}
	for _, f := range result.Findings {
		if f.Status == finding.Confirmed && f.Severity != finding.Low {
			s += fmt.Sprintf("\n- %s:%d: %s. %s", f.File, f.Line, f.Title, f.Detail)
		}
	}
	return text.Clip(s, 8000) // Claude Code takes 10,000 characters.
}
