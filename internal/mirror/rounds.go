package mirror

import (
	"context"
	"errors"
	"fmt"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
)

// A round is one step of a strategy, and what came of it.
type round struct {
	prompt.Step
	model.Round
}

// rounds are the record from which a result is built. Only the last can be waiting.
type rounds []round

// A conversation puts a strategy's steps to a source, until it has to wait or nothing more may be asked.
type conversation struct {
	// asking ends at the deadline. reading is for all else that takes time.
	asking, reading context.Context
	source          model.Source
	settings        model.Settings
	// progress is told each step's name, unless this is its replay.
	progress func(step string)

	rounds rounds
	ended  bool
}

// ask is a [prompt.Ask].
func (c *conversation) ask(step prompt.Step) (replies []model.Reply, ok bool) {
	if c.ended {
		return nil, false
	}
	c.progress(step.Name)
	for i := range step.Prompts {
		p := &step.Prompts[i]
		p.ID, p.Settings, p.Need = fmt.Sprintf("r%d-%d", len(c.rounds)+1, i+1), c.settings, min(p.Need, maxTokens)
	}
	r := round{step, c.source.Ask(c.asking, step.Prompts)}
	// One step's failure need not be the next one's: a merge that fails skips no check.
	cause := r.Failure()
	final := len(c.rounds) == 0 || errors.Is(cause, failure.ErrDeclined) || errors.Is(cause, failure.ErrSilent) || errors.Is(c.asking.Err(), context.Canceled)
	c.rounds, c.ended = append(c.rounds, r), r.Waiting() || cause != nil && final
	for _, o := range r.Outcomes {
		if !o.Replied() {
			o.Text = ""
		}
		replies = append(replies, o.Reply)
	}
	return replies, cause == nil && !r.Waiting()
}

// pending returns the calls that wait for the host.
func (rs rounds) pending() (prompts []model.Prompt) {
	for _, r := range rs {
		for _, o := range r.Outcomes {
			if o.Pending != nil && r.Waiting() {
				prompts = append(prompts, *o.Pending)
			}
		}
	}
	return prompts
}

func (rs rounds) firstFailure() *failure.Failure {
	if len(rs) == 0 {
		return nil
	}
	return rs[0].Failure()
}
