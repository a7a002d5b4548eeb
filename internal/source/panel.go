package source

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
)

// A panel has its members take turns at the blind calls of one reflection, and leaves the rest to --model.
// Who gets a call depends only on its [model.Prompt.Turn] and on who has failed, so a replay repeats it.
type panel struct {
	// members has any host first. It is never empty.
	members []member
	rest    model.Source
	// names has the first member that gave each model's name.
	names map[string]member
}

func (p *panel) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	if prompts[0].Turn == 0 {
		return p.rest.Ask(ctx, prompts)
	}
	return p.deal(ctx, prompts)
}

// firstMember takes the place of the worksheet in --model.
type firstMember struct{ *panel }

func (f firstMember) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	return f.deal(ctx, prompts)
}

// A hand is the calls that one member was dealt, by their places in the round.
type hand struct {
	member
	places []int
	round  model.Round
}

// deal asks until every call has an outcome from a member that works, or each has failed.
func (p *panel) deal(ctx context.Context, prompts []model.Prompt) model.Round {
	// What the host has yet to reply to keeps the other calls waiting, unsent.
	round := model.Failed(len(prompts), failure.New("not asked", "the host is asked first"))
	var open []int
	for i := range prompts {
		open = append(open, i)
	}
	working, failed := slices.Clone(p.members), []*hand{}
	for len(open) > 0 && len(working) > 0 {
		hands := handsOf(working, prompts, open)
		if open = nil; hands[0].Kind == Host { // A decline must find nothing sent elsewhere.
			for _, h := range hands[1:] {
				open = append(open, h.places...)
			}
			hands = hands[:1]
		}
		noneHasReplied := len(p.names) == 0
		play(ctx, hands, prompts, len(open) > 0 || noneHasReplied && len(working) > len(hands))
		for _, h := range hands {
			for i, place := range h.places {
				round.Outcomes[place] = h.round.Outcomes[i]
			}
			f := h.round.Failure()
			if h.round.Waiting() || errors.Is(f, failure.ErrDeclined) {
				return round
			}
			if f != nil {
				working, failed, open = slices.DeleteFunc(working, h.is), append(failed, h), append(open, h.places...)
			}
		}
	}
	var causes []*failure.Failure
	for _, h := range failed {
		causes = append(causes, h.round.Failure())
		if len(working) > 0 { // If all failed, the fault may be the call's, and the next round gets its own try.
			round.Warnings = append(round.Warnings, p.blame(h, prompts[0].Turn > 0))
		}
	}
	for _, place := range open {
		round.Outcomes[place] = model.Outcome{Failure: allOf(causes)}
	}
	p.sign(&round)
	return round
}

// blame takes out a member that failed where another did not, and returns the warning. One that
// failed at a call of --model's, such as a merge, stays for the blind calls unless it was too slow.
func (p *panel) blame(h *hand, blind bool) string {
	f := h.round.Failure()
	if !blind && !errors.Is(f, failure.ErrSilent) {
		return f.Error()
	}
	p.members = slices.DeleteFunc(p.members, h.is)
	return "left out of the panel: " + f.Error()
}

func (h *hand) is(m member) bool { return m.number == h.number }

// handsOf deals the calls at the given places. The hands are in the members' order, and none is empty.
func handsOf(members []member, prompts []model.Prompt, places []int) []*hand {
	hands := make([]*hand, len(members))
	for _, place := range slices.Sorted(slices.Values(places)) {
		var all, fresh []int
		for i, m := range members {
			if all = append(all, i); !slices.Contains(prompts[place].Avoid, m.number) {
				fresh = append(fresh, i)
			}
		}
		if fresh == nil {
			fresh = all
		}
		i := fresh[max(prompts[place].Turn-1, 0)%len(fresh)]
		if hands[i] == nil {
			hands[i] = &hand{member: members[i]}
		}
		hands[i].places = append(hands[i].places, place)
	}
	return slices.DeleteFunc(hands, func(h *hand) bool { return h == nil })
}

// play asks the members at once. Once there is someone to go on with, the others have half the time that is left.
func play(ctx context.Context, hands []*hand, prompts []model.Prompt, othersWait bool) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	hurry := sync.OnceFunc(func() { context.AfterFunc(ctx, atHalfTime(ctx, func() { cancel(errSlow) })) })
	if othersWait {
		hurry()
	}
	var calls sync.WaitGroup
	for _, h := range hands {
		calls.Go(func() {
			if h.round = h.Ask(ctx, at(prompts, h.places)); h.round.Failure() == nil {
				hurry()
			}
		})
	}
	calls.Wait()
}

var errSlow = failure.New("no reply in half the time that was left", "raise --deadline, or take it out of --panel").Because(failure.ErrSilent)

// sign tells each reply how many members are left, and warns of two that are one model.
func (p *panel) sign(round *model.Round) {
	for i, o := range round.Outcomes {
		at := slices.IndexFunc(p.members, func(m member) bool { return m.number == o.Member })
		if !o.Replied() || at < 0 {
			continue
		}
		round.Outcomes[i].Members = len(p.members)
		name := strings.ToLower(path.Base(o.Model)) // A gateway puts the maker before it.
		if first, ok := p.names[name]; !ok {
			p.names[name] = p.members[at]
		} else if first.number != o.Member {
			round.Warnings = append(round.Warnings, fmt.Sprintf("%s and %s are one model, %s, so their agreement says little; give --panel different ones", first.Text, p.members[at].Text, o.Model))
		}
	}
}
