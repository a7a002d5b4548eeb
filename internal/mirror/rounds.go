package mirror

import (
	"context"
	"fmt"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/strategy"
)

// A round is one step of a strategy, and what came of it.
type round struct {
	strategy.Step
	model.Round
}

// rounds are the record from which a result is built. Only the last can be waiting or failed.
type rounds []round

// converse runs a strategy against a source until it concludes, waits or fails.
func converse(ctx context.Context, s strategy.Strategy, in strategy.Input, source model.Source, begin func(round int, step string)) (strategy.Conclusion, rounds) {
	var record rounds
	ended := false
	conclusion := s.Run(in, func(step strategy.Step) ([]model.Reply, bool) {
		if ended {
			return nil, false
		}
		begin(len(record), step.Name)
		for i := range step.Prompts {
			p := &step.Prompts[i]
			p.ID, p.Settings, p.Need = fmt.Sprintf("r%d-%d", len(record)+1, i+1), in.Settings, min(p.Need, maxTokens)
		}
		r := round{step, source.Ask(ctx, step.Prompts)}
		record, ended = append(record, r), r.Waiting() || r.Failure() != nil
		var replies []model.Reply
		for _, o := range r.Outcomes {
			replies = append(replies, o.Reply)
		}
		return replies, !ended
	})
	return conclusion, record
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
