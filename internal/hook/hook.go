// Package hook answers the events of an agent's turn: what is due for review, and what goes back to the agent.
//
// Each event is a process of its own, so all that a session knows is in files: see [state] and [count].
package hook

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/history"
	"github.com/toby/mirror-mcp/internal/hook/claim"
	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/source/program"
)

// The ways in which a review's findings reach the agent.
const (
	// AtStop holds up the end of the turn, and blocks it.
	AtStop = "stop"
	// ByWaking is for a host that runs the hook in the background, and passes on what it says.
	ByWaking = "wake"
	// AtPrompt reviews in a process of its own, and leaves the findings for the next prompt event.
	AtPrompt = "prompt"
)

// A Hook answers a host's events.
type Hook struct {
	// Strategy is audit or review, or empty if no model is to be asked. Deliver bears only on review.
	Strategy, Deliver string
	// HostTimeout is how long the host waits, if not its default.
	HostTimeout time.Duration
	// Engine is called only if a model is needed.
	Engine func() (*mirror.Engine, error)
	// Detach starts a process that calls [Hook.ReviewDetached] with the same event.
	Detach    func() error
	Workspace material.Workspace
	// Exclude and Only are the engine's.
	Exclude, Only []string
	History       history.Setting
	Environ       proc.Environ
	// DefaultPurpose stands in for a request that is not known.
	DefaultPurpose string
}

// A turn is one event, as it is being answered.
type turn struct {
	Hook
	event Event
	// transcript reads it on the first call, which may wait a second for the host to write it.
	transcript func() (*transcript.Turn, error)
}

func (h Hook) turn(ctx context.Context, event Event) *turn {
	return &turn{h, event, sync.OnceValues(func() (*transcript.Turn, error) { return transcript.Read(ctx, event.source()) })}
}

// Answer replies to an event. The error says why there is no more to say, and is never a reason to hold up the turn.
func (h Hook) Answer(ctx context.Context, event Event) (Reply, error) {
	switch t := h.turn(ctx, event); {
	case h.Strategy == "review" && event.IsPrompt():
		return t.begin(ctx)
	case h.Strategy == "review":
		return t.end(ctx)
	case event.IsPrompt():
		return Reply{}, errors.New("only review looks at a prompt")
	default:
		return t.checkMessage(ctx)
	}
}

// inTime returns a context that ends just before the host gives up on us.
func (t *turn) inTime(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := cmp.Or(t.HostTimeout, t.event.Host.Timeout)
	return context.WithTimeoutCause(ctx, limit-min(limit/4, 5*time.Second),
		failure.New("the host's time-out is near", "raise the hook's time-out in the host and pass it as --host-timeout, or install mirror-review, which reviews in the background"))
}

// checkMessage holds the agent's last message against what it ran: by rule, and under audit by a model.
func (t *turn) checkMessage(ctx context.Context) (Reply, error) {
	reason, err := t.checkClaims()
	if reason == "" && err == nil && t.Strategy == "audit" {
		asking, cancel := t.inTime(ctx)
		defer cancel()
		reason, err = t.audit(asking)
	}
	if reason != "" && t.event.Session != "" {
		err = t.count(ctx, func(c *count) {
			// Gemini CLI forgets after a tool call that it was sent back.
			if own := t.tally(c); own.Challenged && t.event.Host.Program == gemini.Program {
				reason = ""
			} else {
				own.Challenged, own.Sent = true, own.Sent+1
			}
		})
	}
	return Reply{Agent: reason}, err
}

// checkClaims returns why the agent's report of success is false, if it is.
func (t *turn) checkClaims() (string, error) {
	switch {
	case t.event.SentBack:
		return "", errors.New("it has been sent back once")
	case t.event.Message != nil && !claim.In(*t.event.Message):
		return "", nil
	}
	record, err := t.transcript()
	if err != nil || len(t.event.Background) > 0 { // A task may be a watcher that reruns the checks.
		return "", err
	}
	return claim.Check(record)
}

// ask has a model reflect on the turn. By default that is the host's own program.
func (t *turn) ask(ctx context.Context, engine *mirror.Engine, call mirror.Call) (*mirror.Result, error) {
	engine.Sources, engine.Store = engine.Sources.WithoutWorksheet(), nil
	call.Strategy, call.Question = t.Strategy, cmp.Or(call.Question, t.DefaultPurpose)
	call.Agent = program.Host{Client: program.Client(t.event.Host.Program), Model: t.event.Model, Dir: t.event.Dir, Environ: t.Environ}
	return engine.Reflect(ctx, call)
}
