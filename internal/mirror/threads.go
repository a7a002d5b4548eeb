package mirror

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/thread"
)

// storeTimeout bounds the wait for a store that is locked or down.
const storeTimeout = 5 * time.Second

// openThread returns the place where a call's turn will go, and what a model is shown of the thread.
// A place is a thread's id and, unless the thread is new, a slash and the id of its newest turn.
func (e *Engine) openThread(ctx context.Context, id string) (place, shown string, _ error) {
	if id = strings.TrimSpace(id); id == "" {
		return thread.NewID(), "", nil
	}
	if e.Store == nil {
		return "", "", failure.New("unknown thread_id", "threads in memory end with their process; pass --store DIRECTORY to keep them, or omit thread_id")
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	excerpt, err := e.Store.Load(ctx, id)
	if errors.Is(err, thread.ErrNotFound) {
		return "", "", failure.New("unknown or expired thread_id", "omit thread_id to start a new thread")
	}
	if err != nil {
		return "", "", failure.New("the thread cannot be read", "%v; try again, or omit thread_id to start a new thread", err)
	}
	return id + "/" + excerpt.Newest, excerpt.String(), nil
}

// keepTurn stores a reflection. The result names the thread only if a later call could use it.
func (e *Engine) keepTurn(ctx context.Context, request Request, state *State, result *Result) {
	if e.Store == nil {
		return
	}
	m := &result.Metadata
	id, after, continued := strings.Cut(state.ThreadID, "/")
	turn := thread.Turn{
		ID:              state.TurnID,
		Time:            time.Now().UTC(),
		Strategy:        m.Strategy,
		Source:          m.Source,
		Question:        request.Question,
		Answer:          present(request.Answer),
		Verdict:         string(result.Verdict),
		Confidence:      result.Confidence,
		TokensUsed:      m.TokensUsed,
		InputTokens:     m.InputTokens,
		CachedTokens:    m.CachedTokens,
		TokensEstimated: m.TokensEstimated,
		After:           after,
	}
	if len(result.Findings) > 0 {
		turn.Findings = encode(result.Findings)
	}
	if turn.Source != source.Guided {
		turn.Reflection = result.Reflection
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	err := e.Store.Append(ctx, id, turn)
	if err != nil {
		m.warn("this reflection was not stored in its thread; check --store: " + err.Error())
		e.Log.Warn("the store cannot be written; run mirror-mcp doctor")
	}
	if err == nil || continued {
		m.ThreadID = id
	}
}
