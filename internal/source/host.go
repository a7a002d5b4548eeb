package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
)

const (
	// ErrHostError is the kind of an error that a host sent in place of a reply. It may have been asked for too many tokens.
	ErrHostError failure.Kind = "host error"
	// errRanOut is the kind of a reply that used up its tokens before it had any text.
	errRanOut failure.Kind = "ran out of tokens"
)

const (
	// headStart bounds the wait for a round's first request to be sent, so that it is the first that the host gets.
	headStart = 50 * time.Millisecond
	// leastRoom is the least that is worth adding for thinking.
	leastRoom = 2000
)

// A thinkingHost gives the host's model room to think. Sampling reports no token counts, so only a reply that
// ran out shows the need. It stands before the recorder, and so learns the same again at each round trip.
type thinkingHost struct {
	source model.Source
	// room is --reasoning-tokens.
	room   int
	thinks bool
}

func (h *thinkingHost) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	prompts = slices.Clone(prompts)
	for i := range prompts {
		switch p := &prompts[i]; {
		case h.thinks:
			p.Room = h.room
		case i > 0 && p.Costly(): // The first call is enough to find out.
			p.Room, p.After = h.room, model.Wait{ID: prompts[0].ID, AtMost: headStart}
		}
	}
	round := h.source.Ask(ctx, prompts)
	for again := h.retries(prompts, round); again != nil; again = h.retries(prompts, round) {
		for i, o := range h.source.Ask(ctx, at(prompts, again)).Outcomes {
			o.Add(round.Outcomes[again[i]].Usage)
			round.Outcomes[again[i]] = o
		}
	}
	for i, o := range round.Outcomes {
		if h.thinks && o.Replied() && prompts[i].Room > 0 {
			warning := fmt.Sprintf("the host's model spends max_tokens on thinking, so %d were added (--reasoning-tokens)", prompts[i].Room)
			round.Outcomes[i].Warnings = append(slices.Clip(o.Warnings), warning)
		}
	}
	return round
}

// retries changes the prompts that another budget may help, and returns their places.
func (h *thinkingHost) retries(prompts []model.Prompt, round model.Round) (again []int) {
	if errors.Is(round.Failure(), failure.ErrDeclined) {
		return nil
	}
	for i, o := range round.Outcomes {
		switch p := &prompts[i]; {
		case errors.Is(o.Failure, errRanOut) && p.Room == 0:
			h.thinks, p.Room = true, h.room
		case errors.Is(o.Failure, ErrHostError) && p.Room > 0 && !h.thinks:
			p.Room = 0
		case errors.Is(o.Failure, ErrHostError) && p.Room/2 >= leastRoom:
			p.Room /= 2
		default:
			continue
		}
		prompts[i].ID += "-again"
		again = append(again, i)
	}
	return again
}
