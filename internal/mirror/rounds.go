package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/strategy"
)

// An outcome is what came of one model call.
type outcome struct {
	Reply   model.Reply
	Failure *model.Failure
}

// converse puts the strategy's steps to one source until it concludes.
// It fails only if the first step does: after that there is something to report.
func (r *reflection) converse(ctx context.Context, source model.Source) (strategy.Conclusion, error) {
	if source == nil {
		return strategy.Conclusion{}, ErrNoSampling
	}
	for {
		soFar, step := r.strategy.Next(r.input(), r.state.Rounds)
		if step == nil {
			return soFar, nil
		}
		if r.call.Progress != nil {
			r.call.Progress(step.Name)
		}
		if pending := r.ask(ctx, source, step); len(pending) > 0 {
			return soFar, &Suspension{State: r.state, Prompts: pending, Hint: r.engine.Sources[r.state.Source].Name}
		}
		failure := r.closeRound(step)
		if failure != nil && len(r.state.Rounds) == 0 {
			return soFar, failure
		}
		if failure != nil {
			r.warn(fmt.Sprintf("the reflection ended early, while %s: %v", step.Name, failure))
			return soFar, nil
		}
	}
}

// ask makes, all at once, the step's calls that have no outcome yet.
// It returns those that must wait for a round trip.
func (r *reflection) ask(ctx context.Context, source model.Source, step *strategy.Step) (pending []model.Prompt) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var (
		calls   sync.WaitGroup
		prompts = make([]model.Prompt, len(step.Prompts))
		replies = make([]model.Reply, len(prompts))
		errs    = make([]error, len(prompts))
	)
	for i, text := range step.Prompts {
		if _, done := r.state.Open[i]; done {
			continue
		}
		prompts[i] = model.Prompt{Settings: r.state.Settings, ID: fmt.Sprintf("r%d-%d", len(r.state.Rounds)+1, i+1), Text: text}
		calls.Go(func() {
			replies[i], errs[i] = Complete(ctx, source, prompts[i])
			if errors.Is(errs[i], model.ErrDeclined) {
				cancel(errs[i]) // Do not make the user say no to each of the others.
			}
		})
	}
	calls.Wait()

	if r.state.Open == nil {
		r.state.Open = map[int]outcome{}
	}
	for i, prompt := range prompts {
		switch {
		case prompt.ID == "":
		case errs[i] == nil:
			r.state.Open[i] = outcome{Reply: replies[i]}
		case !errors.Is(errs[i], model.ErrPending):
			r.state.Open[i] = outcome{Failure: model.AsFailure(errs[i])}
		case ctx.Err() != nil:
			r.state.Open[i] = outcome{Failure: model.AsFailure(context.Cause(ctx))}
		default:
			pending = append(pending, prompt)
		}
	}
	return pending
}

// Complete makes one model call and returns a reply that is fit to show:
// it has text, and no thinking.
func Complete(ctx context.Context, source model.Source, p model.Prompt) (reply model.Reply, err error) {
	defer func() {
		if recover() != nil { // On a goroutine of its own, a panic would end the server.
			err = model.Fail("internal error", "a model call panicked; please report this bug")
		}
	}()
	if reply, err = source.Complete(ctx, p); err != nil {
		return reply, err
	}
	if reply.Tokens == 0 {
		reply.Tokens, reply.Estimated = model.EstimateTokens(reply.Text), true
	}
	reply.Text = model.WithoutThinking(reply.Text)
	switch {
	case reply.Text != "":
		return reply, nil
	case reply.Truncated:
		return reply, model.Fail("the model used up max_tokens before it answered", "raise max_tokens, as a reasoning model needs")
	default:
		return reply, model.Fail("the model's reply was empty", "try again, raise max_tokens, or use another model")
	}
}

// closeRound files the open outcomes as a round. It returns a failure instead
// if the user declined or no call gave a reply.
func (r *reflection) closeRound(step *strategy.Step) *model.Failure {
	open := r.state.Open
	r.state.Open = nil
	round := make(strategy.Round, len(step.Prompts))
	var failures []*model.Failure
	for i := range round {
		if o := open[i]; o.Failure != nil {
			failures = append(failures, o.Failure)
		} else {
			round[i] = strategy.Reply{Text: o.Reply.Text, Truncated: o.Reply.Truncated}
			r.count(o.Reply)
		}
	}
	if i := slices.IndexFunc(failures, func(f *model.Failure) bool { return errors.Is(f, model.ErrDeclined) }); i >= 0 {
		return failures[i]
	}
	if len(failures) == len(round) {
		return failures[0]
	}
	if len(failures) > 0 {
		r.warn(fmt.Sprintf("%d of %d calls failed while %s, and were left out: %v", len(failures), len(round), step.Name, failures[0]))
	}
	r.state.Rounds = append(r.state.Rounds, round)
	return nil
}
