package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/mirror"
)

// maxFailures in a row end a run, whose model must be out of reach.
const maxFailures = 3

// A Run measures an engine's models on a suite.
type Run struct {
	Engine mirror.Engine
	Suite  *Suite
	Record *Record
	// Progress is told what is going on, a line at a time.
	Progress func(line string)

	// judged has the pairs of each item that is done, by its place. Those whose own draft could not be graded have none.
	judged map[int][]pair
	// failed counts the calls that got no reply, in those items.
	failed int
}

// Measure returns the figures of the items that were done, if any were, and an error unless that is all of them.
func (r *Run) Measure(ctx context.Context) (*Table, error) {
	r.judged = map[int][]pair{}
	left := r.replay(ctx)
	err := context.Cause(ctx)
	if err == nil {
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

func (r *Run) judge(live bool) *judge {
	j := &judge{r.Engine, r.Suite}
	j.Sources.Record, j.Store = recording{r.Record, live}, nil
	return j
}

// replay judges the items whose every call is in the record, and returns the places of the rest.
func (r *Run) replay(ctx context.Context) (left []int) {
	j, resumes := r.judge(false), len(r.Record.replies) > 0
	for i, it := range r.Suite.items {
		if resumes {
			before := r.Record.state()
			pairs, err := j.item(ctx, it)
			if r.Record.state().missing == before.missing && (err == nil || errors.Is(err, errNoDraft)) {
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
			low, high := r.Suite.calls(&c, len(r.Engine.Sources.Panel))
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

// ask judges the items that are left. It returns the last failure.
func (r *Run) ask(ctx context.Context, left []int) (last error) {
	j, start, failures, warned := r.judge(true), time.Now(), 0, map[string]bool{}
	for n, i := range left {
		it := r.Suite.items[i]
		before := r.Record.state()
		pairs, err := j.item(ctx, it)
		after := r.Record.state()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil && !errors.Is(err, errNoDraft) {
			last, failures = err, failures+1
		} else {
			r.judged[i], r.failed, failures = pairs, r.failed+after.failed-before.failed, 0
		}
		for _, p := range pairs {
			for _, warning := range p.warnings {
				if !warned[warning] {
					warned[warning] = true
					r.Progress("warning: " + warning)
				}
			}
		}
		line := fmt.Sprintf("%d/%d %s: %s", n+1, len(left), it.name, outcome(pairs, err))
		if rest := time.Since(start) / time.Duration(n+1) * time.Duration(len(left)-n-1); rest > time.Minute {
			line += fmt.Sprintf("; about %.0f min left", rest.Minutes())
		}
		r.Progress(line)
		if after.unwritten != nil || failures == maxFailures {
			return cmp.Or(after.unwritten, last)
		}
	}
	return last
}

// outcome says what the strategy made of an item.
func outcome(pairs []pair, err error) string {
	if err != nil {
		return "left out: " + err.Error()
	}
	var words []string
	for _, p := range pairs {
		switch t := p.strategy; {
		case t.flagged && t.faulty:
			words = append(words, "caught")
		case t.flagged:
			words = append(words, "false alarm")
		case t.faulty:
			words = append(words, "not caught")
		default:
			words = append(words, "no false alarm")
		}
	}
	return strings.Join(words, ", ")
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
	t := &Table{Title: strings.Join(r.Record.models(), ", ") + " on " + r.items(len(r.judged)-ungraded), Strategy: r.Suite.strategy, Notes: r.Suite.notes}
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
