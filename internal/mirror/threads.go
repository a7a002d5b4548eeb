package mirror

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/thread"
)

// storeTimeout bounds the wait for a store that is locked or down.
const storeTimeout = 5 * time.Second

// openThread loads the thread that the call continues, or names a new one.
func (r *reflection) openThread(ctx context.Context) error {
	id := strings.TrimSpace(r.call.ThreadID)
	if id == "" {
		r.state.ThreadID = thread.NewID()
		return nil
	}
	if r.engine.Store == nil {
		return model.Fail("unknown thread_id", "threads in memory end with their process; pass --store DIRECTORY to keep them, or omit thread_id")
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	turns, err := r.engine.Store.Load(ctx, id)
	if errors.Is(err, thread.ErrNotFound) {
		return model.Fail("unknown or expired thread_id", "omit thread_id to start a new thread")
	}
	if err != nil {
		return model.Fail("the thread cannot be read", "%v; try again, or omit thread_id to start a new thread", err)
	}
	r.state.ThreadID, r.state.Thread = id, thread.Excerpt(turns)
	return nil
}

// keepTurn stores the reflection. The result names the thread only if a later call could use it.
func (r *reflection) keepTurn(ctx context.Context, conclusion strategy.Conclusion) {
	if r.engine.Store == nil {
		return
	}
	turn := thread.Turn{
		ID:       r.state.TurnID,
		Time:     time.Now().UTC(),
		Strategy: r.strategy.Name,
		Source:   r.state.Metadata.Source,
		Question: r.call.Question,
		Answer:   present(r.call.Answer),
	}
	if turn.Source != Guided {
		turn.Reflection = conclusion.Reflection
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	err := r.engine.Store.Append(ctx, r.state.ThreadID, turn)
	if err != nil {
		r.warn("this reflection was not stored in its thread; check --store: " + err.Error())
		r.engine.Log.Warn("the store cannot be written; run mirror-mcp doctor")
	}
	if continued := r.state.Thread != ""; err == nil || continued {
		r.state.Metadata.ThreadID = r.state.ThreadID
	}
}
