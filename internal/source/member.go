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
)

// Open returns the source of one reflection. What the transcript holds is not asked again.
func (s Sources) Open(caller Caller, transcript Transcript) model.Source {
	record := s.Record
	if record == nil {
		record = transcript
	}
	var lock sync.Mutex
	var hostSilent atomic.Bool
	open := func(e Entry, place string, number int) member {
		return member{e, number, recorder{e.Open(caller), e, place, record, &lock}, &hostSilent}
	}
	c := &chain{}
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
			c.members = append(c.members, member{Entry: e, source: firstMember{p}})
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
	// hostSilent is shared by the members of --model and --panel.
	hostSilent *atomic.Bool
}

func (m member) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	if (m.Kind == Host || m.Kind == Self) && m.hostSilent.Load() {
		return model.Failed(len(prompts), failure.New(m.Text+": not asked, since the host's model stayed silent", "approve the sampling request in the host").Because(failure.ErrSilent))
	}
	round := m.source.Ask(ctx, prompts)
	if m.Kind == Host && errors.Is(round.Failure(), failure.ErrSilent) {
		m.hostSilent.Store(true)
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
