// Package mirror runs one reflection, one way: request, material, rounds, result.
package mirror

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/thread"
)

// An Engine serves every source, transport and protocol version.
// It is safe for concurrent use.
type Engine struct {
	Sources source.Sources
	// Defaults and Stop are the operator's.
	Defaults Tuning
	Stop     []string
	// Deadline bounds a whole reflection. Zero is none.
	Deadline time.Duration
	// PartSize bounds the files and diffs in one prompt, in bytes.
	PartSize int
	// Reviewers is how many read each part, or 0 for what the depth buys.
	Reviewers int
	// Exclude and Only are globs that narrow a diff.
	Exclude, Only []string
	History       History
	Sandbox       Sandbox
	// Store is nil where no later call could use a thread.
	Store thread.Store
	Log   *slog.Logger
}

// A Call is a request and what its caller can offer.
type Call struct {
	Request
	source.Caller
	Workspace material.Workspace
	// Progress, if set, is told each step's name as the step begins.
	Progress func(step string)
	// State, if set, is from the last [Outcome] of the same request.
	State *State
	// Unabridged is set for a person, whose result need not fit in a model's context.
	Unabridged bool
	// Partial is set for a caller who wants what a review has found so far, should ctx end.
	Partial bool
	// Snapshot, if set, is the change to review, in place of Diff.
	Snapshot *repo.Snapshot
	Recall   Recall
}

// State is all that must not shift between the round trips of one reflection.
// It survives JSON.
type State struct {
	Started time.Time
	// Settings leave out the caller's system prompt, which comes with each round trip.
	Settings model.Settings
	Sources  string
	// Thread is the excerpt of earlier turns.
	Thread, ThreadID, TurnID string
	Transcript               source.Transcript
	Material                 *material.Pin
	Memory                   Memory
	Runs                     Runs
	// Rounds counts those that have ended.
	Rounds int
}

// An Outcome is a result, or else the calls that wait for the host.
type Outcome struct {
	Result *Result
	// Once the host has replied to the pending calls, advance again with the state.
	Pending []model.Prompt
	State   *State
}

// Advance takes a reflection as far as it can go. Its error is a [*model.Failure] or ctx's.
func (e *Engine) Advance(ctx context.Context, call Call) (Outcome, error) {
	start := time.Now()
	outcome, err := e.advance(ctx, call)
	if outcome.Pending == nil {
		e.log(ctx, call, start, outcome.Result, err)
	}
	return outcome, err
}

// Reflect is [Engine.Advance] for a caller with no host to wait for.
func (e *Engine) Reflect(ctx context.Context, call Call) (*Result, error) {
	outcome, err := e.Advance(ctx, call)
	return outcome.Result, err
}

// resume returns the call's state, or else that of a new reflection.
func (e *Engine) resume(ctx context.Context, call Call) (state *State, err error) {
	if call.State == nil {
		call.SystemPrompt = ""
		state = &State{
			Started:    time.Now(),
			Settings:   e.Settings(call.Tuning),
			Sources:    e.Sources.String(),
			TurnID:     thread.NewID(),
			Transcript: source.Transcript{},
		}
		state.ThreadID, state.Thread, err = e.openThread(ctx, call.ThreadID)
		return state, err
	}
	if call.State.Sources != e.Sources.String() {
		return nil, failure.New("this reflection began under another --model and --panel", "give every replica the same --model and --panel, and call again")
	}
	return call.State, nil
}

// log writes the reflection's one line. It holds nothing that a user or a model wrote.
func (e *Engine) log(ctx context.Context, call Call, start time.Time, result *Result, err error) {
	level, outcome := slog.LevelInfo, "ok"
	if ctx.Err() != nil {
		outcome = "cancelled"
	} else if err != nil {
		level, outcome = slog.LevelWarn, failure.Of(err).What
	}
	if call.State != nil {
		start = call.State.Started
	}
	m := cmp.Or(result, new(Result)).Metadata
	e.Log.Log(ctx, level, "reflection", "outcome", outcome, "source", m.Source, "strategy", call.strategy().Name,
		"time_ms", time.Since(start).Milliseconds(), "tokens", m.TokensUsed, "model_calls", m.ModelCalls)
}

// Check returns the first thing wrong with the call.
func (c Call) Check() error {
	if c.Snapshot != nil {
		c.Diff = "HEAD" // It stands for one.
	}
	return c.Request.Check()
}
