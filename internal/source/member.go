package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source/api"
)

// Open returns the source of one reflection. What the transcript holds is not asked again.
func (s Sources) Open(caller Caller, transcript Transcript) model.Source {
	record := s.Record
	if record == nil {
		record = transcript
	}
	var lock sync.Mutex
	host := new(hostState)
	open := func(e Entry, place string, number int) member {
		var source model.Source = recorder{e.Open(caller), e, place, record, &lock}
		// What stands before the recorder sees the replayed calls too, so its state survives round trips.
		switch {
		case e.Kind == Host && s.reasoningTokens > 0:
			source = &thinkingHost{source: source, room: s.reasoningTokens}
		case slices.Contains(api.Kinds(), e.Kind):
			source = &caching{source: source}
		}
		return member{e, number, source, host}
	}
	c := &chain{hasModel: func(m member) bool {
		return m.HasModel() || m.Kind == Host && caller.Host != nil || m.Kind == Self && checkSelf(caller.Agent) == nil || m.Kind == Guided && s.Panel != nil
	}}
	p := &panel{rest: c, names: map[string]member{}}
	for i, e := range s.Panel {
		place := len(p.members)
		if e.Kind == Host {
			place = 0
		}
		p.members = slices.Insert(p.members, place, open(e, fmt.Sprintf("panel %d/", i), i+1))
	}
	for i, e := range s.Chain {
		if e.Kind == Guided && s.Panel != nil {
			c.members = append(c.members, member{Entry: e, source: firstMember{p}, host: host})
		} else {
			c.members = append(c.members, open(e, fmt.Sprintf("%d/", i), 0))
		}
	}
	if s.Panel == nil {
		return c
	}
	return p
}

// A member is an entry, opened for one reflection.
type member struct {
	Entry
	// number is its place in the panel, from 1.
	number int
	source model.Source
	host   *hostState
}

// hostState is what the host has done that binds every member of --model and --panel, for the rest of the reflection.
type hostState struct {
	silent   atomic.Bool
	declined atomic.Pointer[failure.Failure]
}

func (m member) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	if no := m.host.declined.Load(); no != nil {
		return model.Failed(len(prompts), no)
	}
	if (m.Kind == Host || m.Kind == Self) && m.host.silent.Load() {
		return model.Failed(len(prompts), failure.New(m.Text+": not asked, since the host's model stayed silent", "approve the sampling request in the host").Because(failure.ErrSilent))
	}
	round := m.source.Ask(ctx, prompts)
	switch f := round.Failure(); {
	case errors.Is(f, failure.ErrDeclined):
		m.host.declined.Store(f)
	case errors.Is(f, failure.ErrSilent) && m.Kind == Host:
		m.host.silent.Store(true)
	}
	for i, o := range round.Outcomes {
		if m.number > 0 && o.Replied() {
			round.Outcomes[i].Member, round.Outcomes[i].Model = m.number, cmp.Or(o.Model, m.Text)
		}
	}
	return round
}

// at returns the prompts at the given places.
func at(prompts []model.Prompt, places []int) (some []model.Prompt) {
	for _, place := range places {
		some = append(some, prompts[place])
	}
	return some
}
