package mirror

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/history"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/review"
	"github.com/toby/mirror-mcp/internal/strategy"
)

// A reflection is one call of [Engine.Advance], once its material has been read.
type reflection struct {
	*Engine
	call  Call
	state *State
	work  *material.Material
	// history is nil unless this is a review that has one.
	history *history.Review
	conversation
}

func (e *Engine) advance(ctx context.Context, call Call) (Outcome, error) {
	if err := call.Check(); err != nil {
		return Outcome{}, err
	}
	r, done, err := e.begin(ctx, call)
	if err != nil {
		return Outcome{}, err
	}
	defer done()
	s, input := call.strategy(), r.input()
	conclusion := s.Run(input, r.ask)
	// Only the first step can fail a reflection: after that there is something to report.
	first := r.rounds.firstFailure()
	switch pending := r.rounds.pending(); {
	case ctx.Err() != nil && (!call.Partial || first != nil || s.Material != material.ForReview):
		return Outcome{}, context.Cause(ctx)
	case pending != nil:
		r.state.Rounds, r.state.Material = len(r.rounds)-1, r.work.Pin(ctx)
		return Outcome{Pending: pending, State: r.state}, nil
	case errors.Is(first, failure.ErrNoModel):
		conclusion = strategy.Conclusion{Reflection: s.Worksheet(input), Verbatim: true}
	case first != nil:
		return Outcome{}, first
	}
	return Outcome{Result: r.finish(context.WithoutCancel(ctx), conclusion)}, nil
}

// begin reads all that a reflection needs before any model is paid. done ends its deadline.
func (e *Engine) begin(ctx context.Context, call Call) (r *reflection, done func(), err error) {
	r = &reflection{Engine: e, call: call}
	if r.state, err = e.resume(ctx, call); err != nil {
		return nil, nil, err
	}
	r.asking, r.reading, done = e.bound(ctx, r.state.Started)
	r.work, err = e.readWithinBudget(r.reading, call)
	if err = cmp.Or(context.Cause(r.reading), err); err != nil {
		done()
		return nil, nil, err
	}
	r.settings = r.state.Settings
	r.settings.System = cmp.Or(present(call.SystemPrompt), r.settings.System)
	r.source = &charged{e.Sources.Open(call.Caller, r.state.Transcript), r.work, r.work.Weight()}
	r.progress = func(step string) {
		if call.Progress != nil && len(r.rounds) >= r.state.Rounds {
			call.Progress(step)
		}
	}
	return r, done, nil
}

// bound applies the deadline, if there is one. A round trip that comes back
// late has its replies with it, so reading has a time of its own.
func (e *Engine) bound(ctx context.Context, started time.Time) (asking, reading context.Context, done func()) {
	if e.Deadline == 0 {
		return ctx, ctx, func() {}
	}
	late := failure.New("the deadline of "+e.Deadline.String()+" passed", "raise --deadline, or lower depth or max_tokens").Because(failure.ErrSilent)
	asking, endAsking := context.WithDeadlineCause(ctx, started.Add(e.Deadline), late)
	reading, endReading := context.WithTimeoutCause(ctx, e.Deadline, late)
	return asking, reading, func() { endAsking(); endReading() }
}

func (r *reflection) input() strategy.Input {
	in := strategy.Input{
		Question:     r.call.Question,
		Context:      present(r.call.Context),
		Answer:       present(r.call.Answer),
		Documents:    r.call.Documents,
		Work:         r.work,
		Instructions: present(r.call.UserPrompt),
		Thread:       r.state.Thread,
		Depth:        r.call.depth(),
		Settings:     r.settings,
	}
	if r.call.strategy().Material == material.ForReview {
		in.Review = review.Options{Reviewers: r.Reviewers, Project: project{r.reading, r.work}, Kept: r.recall(), KeptIn: r.recallIn, Sandbox: r.sandbox()}
	}
	return in
}

// finish builds the result, and stores what is to last of it.
func (r *reflection) finish(ctx context.Context, conclusion strategy.Conclusion) *Result {
	result := newResult(r.call.Request, r.work, r.rounds, conclusion)
	if r.call.strategy().Material == material.ForReview {
		r.remember(result)
	}
	r.keepTurn(ctx, r.call.Request, r.state, result)
	result.Metadata.ReflectionTimeMS = max(time.Since(r.state.Started).Milliseconds(), 0) // Replicas' clocks differ.
	if !r.call.Unabridged {
		result.Metadata.abridge()
		if !conclusion.Verbatim && r.settings.MaxTokens == 0 {
			result.abridge(r.call.depth() * maxResultBytes)
		}
	}
	return result
}
