// Package mirror runs one reflection: it checks the request, picks the source,
// keeps the thread and builds the result.
package mirror

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/thread"
)

// An Engine serves every source, transport and protocol version.
// It is safe for concurrent use.
type Engine struct {
	// Sources are tried in order.
	Sources []Source
	// Defaults are the operator's.
	Defaults model.Settings
	// Deadline bounds a whole reflection.
	Deadline time.Duration
	// Store is nil where no later call could use a thread.
	Store thread.Store
	Log   *slog.Logger
}

// A Call is a request and what its caller can offer.
type Call struct {
	Request
	// Client is the host's name for itself, if there is a host.
	Client string
	// Host returns the caller's own model. It is nil if there is none.
	Host func(hint string) model.Source
	// Progress, if set, is told each step's name as the step begins.
	Progress func(step string)
	// State, if set, is that of a [Suspension] of the same request.
	State *State
}

// State is all that must not shift between the round trips of one reflection.
// It survives JSON.
type State struct {
	Started  time.Time
	Settings model.Settings
	Source   int // An index into the engine's sources.
	// Thread is the excerpt of earlier turns.
	Thread, ThreadID, TurnID string
	// Rounds are the finished rounds; Open holds what has come of the next.
	Rounds []strategy.Round
	Open   map[int]outcome
	// Causes say why earlier sources were passed over.
	Causes []*model.Failure
	// Metadata gathers the counts and the warnings.
	Metadata Metadata
}

// A Suspension is returned as an error when calls to the host came back
// [model.ErrPending]. Reflect again with its State once the host has replied.
type Suspension struct {
	State   *State
	Prompts []model.Prompt
	// Hint is the HINT of host/HINT.
	Hint string
}

func (*Suspension) Error() string { return "the reflection waits for the host" }

// Reflect runs a reflection. Its error is a [*Suspension], a [*model.Failure] or ctx's.
func (e *Engine) Reflect(ctx context.Context, call Call) (*Result, error) {
	r := &reflection{engine: e, call: call, state: call.State}
	result, err := r.run(ctx)
	if _, suspended := errors.AsType[*Suspension](err); !suspended {
		r.log(ctx, err)
	}
	return result, err
}

// A reflection is one call of Reflect.
type reflection struct {
	engine   *Engine
	call     Call
	state    *State
	strategy strategy.Strategy
}

func (r *reflection) run(ctx context.Context) (*Result, error) {
	if r.state == nil {
		r.state = &State{
			Started:  time.Now(),
			Settings: r.call.settings(r.engine.Defaults),
			TurnID:   thread.NewID(),
			Metadata: Metadata{Warnings: r.call.Warnings},
		}
	}
	if err := r.call.Check(); err != nil {
		return nil, err
	}
	r.strategy, _ = r.call.strategy()
	if r.call.State == nil {
		if err := r.openThread(ctx); err != nil {
			return nil, err
		}
	}

	late := model.Fail("the deadline of "+r.engine.Deadline.String()+" passed", "raise --deadline, or lower depth or max_tokens")
	bounded, cancel := context.WithDeadlineCause(ctx, r.state.Started.Add(r.engine.Deadline), late.Because(model.ErrSilent))
	defer cancel()
	conclusion, err := r.trySources(bounded)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	r.keepTurn(ctx, conclusion)
	return r.result(conclusion), nil
}

func (r *reflection) input() strategy.Input {
	return strategy.Input{
		Question:     r.call.Question,
		Context:      present(r.call.Context),
		Answer:       present(r.call.Answer),
		Instructions: present(r.call.UserPrompt),
		Depth:        valueOr(r.call.Depth, 1),
		Thread:       r.state.Thread,
		Temperature:  r.state.Settings.Temperature,
	}
}

// log writes the reflection's one line. It holds nothing that a user or a model wrote.
func (r *reflection) log(ctx context.Context, err error) {
	m := r.state.Metadata
	level, outcome := slog.LevelInfo, "ok"
	if ctx.Err() != nil {
		outcome = "cancelled"
	} else if err != nil {
		level, outcome = slog.LevelWarn, model.AsFailure(err).What
	}
	r.engine.Log.Log(ctx, level, "reflection", "outcome", outcome, "source", m.Source, "strategy", r.strategy.Name,
		"time_ms", time.Since(r.state.Started).Milliseconds(), "tokens", m.TokensUsed, "model_calls", m.ModelCalls)
}
