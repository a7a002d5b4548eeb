package source

import (
	"context"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
)

// atHalfTime calls f once half of the time to ctx's deadline has passed, if it has one, unless stop is called first.
func atHalfTime(ctx context.Context, f func()) (stop func()) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return func() {}
	}
	timer := time.AfterFunc(time.Until(deadline)/2, f)
	return func() { timer.Stop() }
}

var errGaveWay = failure.New("no reply in half the time that was left", "raise --deadline, or put a faster source first in --model")

// replyKey is for the function that is told of each reply as it comes, which a round's end would tell too late.
type replyKey struct{}

// askOrGiveWay asks a source, and gives up on it if it has answered no call in half the time that is left.
func askOrGiveWay(ctx context.Context, source model.Source, prompts []model.Prompt) model.Round {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stop := atHalfTime(ctx, func() { cancel(errGaveWay) })
	defer stop()
	return source.Ask(context.WithValue(ctx, replyKey{}, stop), prompts)
}

func noteReply(ctx context.Context) {
	if note, ok := ctx.Value(replyKey{}).(func()); ok {
		note()
	}
}
