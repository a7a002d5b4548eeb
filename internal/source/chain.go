package source

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
)

// A chain serves a whole reflection from the first of its members that gives a usable reply.
type chain struct {
	members []member
	// hasModel reports whether a member would put a call to a model.
	hasModel func(member) bool
	serving  model.Source
}

func (c *chain) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	if c.serving != nil {
		return c.serving.Ask(ctx, prompts)
	}
	var (
		causes     []*failure.Failure
		warnings   []string
		guidedOnly bool
	)
	for i, m := range c.members {
		if guidedOnly && m.Kind != Guided {
			continue
		}
		var round model.Round
		// A silent host's text may go to no other model, and the panel keeps its own time.
		if m.Kind != Host && m.Kind != Guided && slices.ContainsFunc(c.members[i+1:], c.hasModel) {
			round = askOrGiveWay(ctx, m, prompts)
		} else {
			round = m.Ask(ctx, prompts)
		}
		cause := round.Failure()
		if cause == nil || errors.Is(cause, failure.ErrNoModel) {
			c.serving, round.Warnings = m, append(warnings, round.Warnings...)
			return round
		}
		causes = append(causes, cause)
		if errors.Is(cause, failure.ErrUnavailable) {
			continue
		}
		if guidedOnly = errors.Is(cause, failure.ErrSilent); m.Kind == Host && !guidedOnly {
			break // The user's no, or the host's failure, is the result.
		}
		warnings = append(warnings, cause.Error())
	}
	return model.Failed(len(prompts), allOf(causes))
}

// allOf returns one failure that names each cause, and is of the last one's kind.
func allOf(causes []*failure.Failure) *failure.Failure {
	if len(causes) == 1 {
		return causes[0]
	}
	var what, details []string
	for _, cause := range causes {
		what, details = append(what, cause.What), append(details, cause.Error())
	}
	return failure.New("no source answered: "+strings.Join(what, "; "), "%s", strings.Join(details, "\n")).Because(causes[len(causes)-1].Kind)
}
