package source

import (
	"context"
	"sync"

	"github.com/toby/mirror-mcp/internal/model"
)

// A Record keeps what came of calls, so that none is made twice. One reflection uses it from one goroutine at a time.
type Record interface {
	// Find returns the outcome of a call that is not to be made.
	Find(Call) (o model.Outcome, found bool)
	// Keep is told the outcome of each call that was.
	Keep(Call, model.Outcome)
}

// A Call is a prompt, as put to one entry.
type Call struct {
	model.Prompt
	Entry Entry
	// place is where the entry stands in --model or --panel, which may name it twice.
	place string
}

// A Transcript is the [Record] of one reflection, which is replayed from it at each round trip. It survives JSON.
type Transcript map[string]model.Outcome

// Find implements [Record].
func (t Transcript) Find(c Call) (model.Outcome, bool) {
	o, found := t[c.place+c.ID]
	return o, found
}

// Keep implements [Record].
func (t Transcript) Keep(c Call, o model.Outcome) { t[c.place+c.ID] = o }

// A recorder asks an entry's source only for what the record lacks.
type recorder struct {
	source model.Source
	entry  Entry
	place  string
	record Record
	// lock guards the record, which a panel's members share.
	lock *sync.Mutex
}

func (r recorder) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	round := model.Round{Outcomes: make([]model.Outcome, len(prompts))}
	var missing []int
	r.lock.Lock()
	for i, p := range prompts {
		var found bool
		if round.Outcomes[i], found = r.record.Find(Call{p, r.entry, r.place}); !found {
			missing = append(missing, i)
		}
	}
	r.lock.Unlock()
	if len(missing) == 0 {
		return round
	}
	asked := r.source.Ask(ctx, at(prompts, missing))
	r.lock.Lock()
	defer r.lock.Unlock()
	for i, o := range asked.Outcomes {
		if round.Outcomes[missing[i]] = o; o.Pending == nil {
			r.record.Keep(Call{prompts[missing[i]], r.entry, r.place}, o)
		}
	}
	return round
}
