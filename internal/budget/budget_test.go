package budget_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toby/mirror-mcp/internal/budget"
	"github.com/toby/mirror-mcp/internal/testenv"
)

const mebibyte = 1 << 20

func TestEachStageHasRoomThatEarlierOnesCannotTake(t *testing.T) {
	b, used := budget.New(), 0
	for _, stage := range []budget.Stage{budget.Arriving, budget.Reading, budget.Asking, budget.Finishing} {
		testenv.Equal(t, "up to the mark", b.Share().Take(int(stage)-used, stage), nil)
		testenv.Equal(t, "past it", errors.Is(b.Share().Take(1, stage), budget.ErrFull), true)
		used = int(stage)
	}
}

func TestTheLargestCallHasATurnWhenItIsQuiet(t *testing.T) {
	b := budget.New()
	other, largest := b.Share(), b.Share()
	_ = other.Take(20*mebibyte, budget.Arriving)
	testenv.Equal(t, "beside others", largest.Take(200*mebibyte, budget.Arriving) == nil, false)
	other.Give(10 * mebibyte)
	testenv.Equal(t, "when quiet", largest.Take(200*mebibyte, budget.Arriving), nil)
	testenv.Equal(t, "past the whole budget", largest.Take(50*mebibyte, budget.Arriving) == nil, false)
}

func TestAWaitEndsWithRoomOrTheContextOrPatience(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New()
		full, share := b.Share(), b.Share()
		_ = full.Take(int(budget.Arriving), budget.Arriving)
		wait := func(ctx context.Context) [2]any {
			start := time.Now()
			err := share.Wait(ctx, mebibyte, budget.Arriving)
			return [2]any{err == nil, time.Since(start)}
		}
		short, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		testenv.Equal(t, "the context ends", wait(short), [2]any{false, time.Second})
		testenv.Equal(t, "no room comes", wait(t.Context()), [2]any{false, 30 * time.Second})
		time.AfterFunc(5*time.Second, func() { full.Give(2 * mebibyte) })
		testenv.Equal(t, "room comes", wait(t.Context()), [2]any{true, 5 * time.Second})
		testenv.Equal(t, "held", share.Held(), mebibyte)
	})
}

func TestACallThatWaitsOnASlowGitDoesNotHoldUpTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, start := budget.New(), time.Now()
		go func() { _ = b.Share().InTurn(t.Context(), func() { <-t.Context().Done() }) }()
		synctest.Wait()
		_ = b.Share().InTurn(t.Context(), func() {})
		testenv.Equal(t, "waited", time.Since(start), 250*time.Millisecond)
	})
}
