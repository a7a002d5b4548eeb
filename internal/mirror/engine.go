// Package mirror runs one reflection, one way: request, material, rounds, result.
package mirror

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/text"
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
	Material                 material.Fingerprint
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

func (e *Engine) advance(ctx context.Context, call Call) (Outcome, error) {
	if err := call.Check(); err != nil {
		return Outcome{}, err
	}
	state, err := e.resume(ctx, call)
	if err != nil {
		return Outcome{}, err
	}
	late := failure.New("the deadline of "+e.Deadline.String()+" passed", "raise --deadline, or lower depth or max_tokens")
	bounded, reading := ctx, ctx
	if e.Deadline > 0 {
		var cancel context.CancelFunc
		bounded, cancel = context.WithDeadlineCause(ctx, state.Started.Add(e.Deadline), late.Because(failure.ErrSilent))
		defer cancel()
		// A round trip that comes back late has its replies with it, so reading has a time of its own.
		reading, cancel = context.WithTimeoutCause(ctx, e.Deadline, late)
		defer cancel()
	}
	work, err := e.readWithinBudget(reading, call)
	if err = cmp.Or(context.Cause(reading), err); err == nil {
		err = work.Changed(state.Material)
	}
	if err != nil {
		return Outcome{}, err
	}

	s, input := call.strategy(), strategy.Input{
		Question:     call.Question,
		Context:      present(call.Context),
		Answer:       present(call.Answer),
		Documents:    call.Documents,
		Work:         *work,
		LookUp:       func(need string) []text.Document { return lookUp(reading, work, need) },
		Instructions: present(call.UserPrompt),
		Thread:       state.Thread,
		Depth:        call.depth(),
		Settings:     state.Settings,
	}
	input.System = cmp.Or(present(call.SystemPrompt), input.System)
	models := &charged{e.Sources.Open(call.Caller, state.Transcript), work, work.Weight()}
	conclusion, rounds := converse(bounded, s, input, models, func(round int, step string) {
		if call.Progress != nil && round >= state.Rounds {
			call.Progress(step)
		}
	})
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}
	if err := work.Changed(state.Material); err != nil { // What was looked up may have.
		return Outcome{}, err
	}
	if pending := rounds.pending(); pending != nil {
		state.Rounds, state.Material = len(rounds)-1, work.Fingerprint()
		return Outcome{Pending: pending, State: state}, nil
	}
	// Only the first step can fail a reflection: after that there is something to report.
	if f := rounds.firstFailure(); errors.Is(f, failure.ErrNoModel) {
		conclusion = strategy.Conclusion{Reflection: s.Worksheet(input), Verbatim: true}
	} else if f != nil {
		return Outcome{}, f
	}

	result := newResult(call.Request, work, rounds, conclusion)
	e.keepTurn(ctx, call.Request, state, result)
	result.Metadata.ReflectionTimeMS = max(time.Since(state.Started).Milliseconds(), 0) // Replicas' clocks differ.
	if !call.Unabridged {
		result.Metadata.abridge()
		if !conclusion.Verbatim && input.MaxTokens == 0 {
			result.abridge(input.Depth * maxResultBytes)
		}
	}
	return Outcome{Result: result}, nil
}

// read gathers what files and diff name, and cuts it into parts for a strategy that takes them.
func (e *Engine) read(ctx context.Context, call Call) (*material.Material, error) {
	parts := call.strategy().PartsPerDepth * call.depth()
	request := material.Request{
		Files: call.Files, Diff: call.Diff, Directory: call.Directory, ForReview: parts > 0,
		Limit:   MaxTextBytes - call.size(),
		TooMuch: failure.New("the text is over the limit of 4 MiB", "name fewer files, or a smaller diff").Because(failure.ErrInvalid),
	}
	if parts == 0 && e.PartSize < request.Limit {
		request.Limit = e.PartSize
		request.TooMuch = failure.New("files and diff are over the limit of --part-size",
			"they may come to %d bytes; name less, such as path:10-40, use the strategy review, which works in parts, or raise --part-size", e.PartSize).Because(failure.ErrInvalid)
	}
	work, err := call.Workspace.Read(ctx, request)
	if err == nil && parts > 0 {
		work.Cut(present(call.Answer), e.PartSize, parts)
	}
	return work, err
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
