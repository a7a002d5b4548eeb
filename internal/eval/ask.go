package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// maxFailures in a row end a run, whose model must be out of reach.
const maxFailures = 3

// A judgement is what came of one item.
type judgement struct {
	pairs []pair
	err   error
	// failed counts its calls that got no reply.
	failed int
}

// counts reports whether the item is done, even if there was nothing to grade.
func (j judgement) counts() bool { return j.err == nil || errors.Is(j.err, errNoDraft) }

// ask judges the items that are left, side by side, and reports them in order. It returns the last failure.
func (r *Run) ask(ctx context.Context, left []int) (last error) {
	asking, stop := context.WithCancel(ctx)
	defer stop()
	start, failures := time.Now(), 0
	for n, coming := range r.start(asking, left) {
		j := <-coming
		if j.counts() {
			r.judged[left[n]], r.failed, failures = j.pairs, r.failed+j.failed, 0
		}
		if asking.Err() != nil {
			continue
		}
		if !j.counts() {
			last, failures = j.err, failures+1
		}
		r.warn(j.pairs)
		line := fmt.Sprintf("%d/%d %s: %s", n+1, len(left), r.Suite.items[left[n]].name, outcome(j.pairs, j.err))
		if rest := time.Since(start) / time.Duration(n+1) * time.Duration(len(left)-n-1); rest > time.Minute && n+1 >= r.Concurrency {
			line += fmt.Sprintf("; about %.0f min left", rest.Minutes())
		}
		r.Progress(line)
		if unwritten := r.Record.failure(); unwritten != nil || failures == maxFailures {
			last = cmp.Or(unwritten, last)
			stop()
		}
	}
	return cmp.Or(context.Cause(ctx), last)
}

// start has up to Concurrency items judged at once, the first first. Each channel gets one judgement, even once ctx has ended.
func (r *Run) start(ctx context.Context, left []int) []chan judgement {
	coming, queue, turns := make([]chan judgement, len(left)), make(chan int, len(left)), new(sync.Map)
	for n := range left {
		coming[n] = make(chan judgement, 1)
		queue <- n
	}
	close(queue)
	for range min(max(r.Concurrency, 1), len(left)) {
		go func() {
			for n := range queue {
				j, calls := r.judge(true, turns)
				pairs, err := j.item(ctx, r.Suite.items[left[n]])
				coming[n] <- judgement{pairs, cmp.Or(context.Cause(ctx), err), calls.failed}
			}
		}()
	}
	return coming
}

// warn tells each warning once in a run.
func (r *Run) warn(pairs []pair) {
	for _, p := range pairs {
		for _, warning := range p.warnings {
			if !r.warned[warning] {
				r.warned[warning] = true
				r.Progress("warning: " + warning)
			}
		}
	}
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
