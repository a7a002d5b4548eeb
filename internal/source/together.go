package source

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
)

// Together returns a source that makes a round's calls all at once, but for those that wait for another.
func Together(m model.Model) model.Source { return together{m} }

type together struct{ model model.Model }

func (t together) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	outcomes := make([]model.Outcome, len(prompts))
	ended := map[string]chan struct{}{}
	var calls sync.WaitGroup
	for i, p := range prompts {
		earlier, end := ended[p.After.ID], make(chan struct{})
		ended[p.ID] = end
		calls.Go(func() {
			release := sync.OnceFunc(func() { close(end) })
			defer release()
			if earlier != nil {
				select {
				case <-earlier: // It ends with ctx too.
				case <-time.After(p.After.AtMost):
				}
			}
			switch outcomes[i] = t.complete(context.WithValue(ctx, releaseKey{}, release), p); {
			case outcomes[i].Replied():
				noteReply(ctx)
			case errors.Is(outcomes[i].Failure, failure.ErrDeclined):
				cancel(outcomes[i].Failure) // Do not make the user say no to each of the others.
			}
		})
	}
	calls.Wait()
	return model.Round{Outcomes: outcomes}
}

type releaseKey struct{}

// Release lets the calls that wait for ctx's call go ahead, before it has ended.
func Release(ctx context.Context) {
	if release, ok := ctx.Value(releaseKey{}).(func()); ok {
		release()
	}
}

func (t together) complete(ctx context.Context, p model.Prompt) (o model.Outcome) {
	defer func() {
		if recover() != nil { // On a goroutine of its own, a panic would end the server.
			o.Failure = failure.New("internal error", "a model call panicked; please report this bug")
		}
	}()
	if ctx.Err() != nil {
		return model.OutcomeOf(model.Reply{}, context.Cause(ctx))
	}
	return model.OutcomeOf(t.model.Complete(ctx, p))
}
