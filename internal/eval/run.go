package eval

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/toby/mirror-mcp/internal/mirror"
)

// A Run measures an engine's models on a suite.
type Run struct {
	Engine mirror.Engine
	Suite  *Suite
	Record *Record
	// Concurrency is how many items are judged at once.
	Concurrency int
	// Progress is told what is going on, a line at a time.
	Progress func(line string)

	// judged has the pairs of each item that is done, by its place. Those whose own draft could not be graded have none.
	judged map[int][]pair
	// failed counts the calls that got no reply, in those items.
	failed int
	warned map[string]bool
}

// Measure returns the figures of the items that were done, if any were, and an error unless that is all of them.
func (r *Run) Measure(ctx context.Context) (*Table, error) {
	r.judged, r.warned = map[int][]pair{}, map[string]bool{}
	left := r.replay(ctx)
	err := context.Cause(ctx)
	if err == nil {
		if unused := r.Record.unused(); unused > 0 && left != nil {
			r.Progress(fmt.Sprintf("%d of the %d recorded replies no longer apply: they are for another prompt, model, setting or item", unused, len(r.Record.replies)))
		}
		r.Progress(r.plan(left))
		err = r.ask(ctx, left)
	}
	if undone := len(r.Suite.items) - len(r.judged); undone > 0 {
		resume := "with --record FILE, a run can be resumed"
		if r.Record.file != nil {
			resume = "run the same command again to resume"
		}
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		err = fmt.Errorf("%d of %s left undone; %s\n%v", undone, r.items(len(r.Suite.items)), resume, err) //nolint:errorlint // An item's fault is not the command's usage.
	}
	table := r.table()
	if table == nil && err == nil {
		err = fmt.Errorf("nothing could be measured: %w; raise --max-tokens, or use another model", errNoDraft)
	}
	return table, err
}

// judge returns one for a single item, and the tally of its calls.
func (r *Run) judge(live bool, turns *sync.Map) (*judge, *recording) {
	j, calls := &judge{r.Engine, r.Suite, !live, turns}, &recording{Record: r.Record, live: live}
	j.Sources.Record, j.Store = calls, nil
	return j, calls
}

// replay judges the items whose every call is in the record, and returns the places of the rest.
func (r *Run) replay(ctx context.Context) (left []int) {
	for i, it := range r.Suite.items {
		if len(r.Record.replies) > 0 {
			j, calls := r.judge(false, new(sync.Map))
			if pairs, err := j.item(ctx, it); calls.missing == 0 && (judgement{err: err}).counts() {
				r.judged[i] = pairs
				continue
			}
		}
		left = append(left, i)
	}
	return left
}

// plan says how many calls the items that are left will take.
func (r *Run) plan(left []int) string {
	if left == nil {
		return fmt.Sprintf("%s, all in the record: no model calls", r.items(len(r.judged)))
	}
	fewest, most := 0, 0
	for _, i := range left {
		for _, c := range r.Suite.items[i].cases {
			plain := 1
			if c.needsDraft() {
				plain++
			}
			low, high := r.Suite.calls(&c, &r.Engine)
			fewest, most = fewest+plain+low, most+plain+high
		}
	}
	calls := count(most, "model call")
	if fewest < most {
		calls = fmt.Sprint(fewest, " to ", calls)
	}
	plan := fmt.Sprintf("%s to go, by %s and by one plain call: %s", r.items(len(left)), r.Suite.strategy, calls)
	if len(r.Record.replies) > 0 {
		plan += fmt.Sprintf(", less any that are recorded; the record has %d whole", len(r.judged))
	}
	return plan
}

func (r *Run) items(n int) string { return count(n, r.Suite.noun) }

func (r *Run) table() *Table {
	var strategy, baseline []Trial
	ungraded, estimated := 0, false
	for i := range r.Suite.items {
		pairs, done := r.judged[i]
		if done && pairs == nil {
			ungraded++
		}
		for _, p := range pairs {
			strategy, baseline = append(strategy, p.strategy), append(baseline, p.baseline)
			m := &p.strategy.result.Metadata
			estimated = estimated || m.TokensEstimated || m.InputEstimated
		}
	}
	if strategy == nil {
		return nil
	}
	t := &Table{Title: strings.Join(r.Record.models(), ", ") + " on " + r.items(len(r.judged)-ungraded), Strategy: r.Suite.strategy, Notes: r.Suite.allNotes()}
	t.Add(r.Suite.strategy, strategy)
	t.Add("one call", baseline)
	if estimated {
		t.Notes = append(t.Notes, "Some token counts are estimates, since a source gave none.")
	}
	if ungraded > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("Left out: %s, where %v.", count(ungraded, "problem"), errNoDraft))
	}
	if r.failed > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("%s failed, and the results count as they came without them. A second run makes them again.", count(r.failed, "call")))
	}
	return t
}
