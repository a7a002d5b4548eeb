// Package budget bounds the memory that calls in flight hold, all together.
package budget

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
)

// A Stage of a call may fill the budget to so many bytes. Each has room that
// those before it cannot take, so that calls under way can end and make room.
type Stage int

// The stages, in the order in which a call goes through them.
const (
	Arriving  Stage = 128 << 20
	Reading   Stage = 160 << 20
	Asking    Stage = 192 << 20
	Finishing Stage = 256 << 20
)

const (
	// quiet is the load beside which one call may pass its stage's mark, so that the largest has a turn too.
	quiet = 16 << 20
	// patience is inside the minute that many hosts give a call.
	patience = 30 * time.Second
)

// ErrFull is the failure of a call that found no room.
var ErrFull = failure.New("the server is busy", "the text in flight is at its limit of 256 MiB; try again shortly")

// A Budget is shared by all the calls of a process.
type Budget struct {
	// turn is held by the one call that is reading files.
	turn chan struct{}

	mu      sync.Mutex
	used    int
	waiting []*claim
}

// A Share is what one call holds. A nil one has no limit.
type Share struct {
	budget *Budget
	held   int
}

type claim struct {
	share   *Share
	bytes   int
	stage   Stage
	granted chan struct{}
}

// New returns an empty budget.
func New() *Budget { return &Budget{turn: make(chan struct{}, 1)} }

// Share returns one that holds nothing yet.
func (b *Budget) Share() *Share { return &Share{budget: b} }

// grant needs the lock.
func (s *Share) grant(n int, stage Stage) bool {
	b := s.budget
	if b.used-s.held <= quiet {
		stage = Finishing
	}
	if n > 0 && b.used+n > int(stage) {
		return false
	}
	b.used, s.held = b.used+n, s.held+n
	return true
}

// Take adds n bytes to the share at once, or returns [ErrFull].
func (s *Share) Take(n int, stage Stage) error {
	if s == nil {
		return nil
	}
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	if !s.grant(n, stage) {
		return ErrFull
	}
	return nil
}

// Wait is [Share.Take] for text that can stay unread. It gives up after 30 seconds, or when ctx ends.
func (s *Share) Wait(ctx context.Context, n int, stage Stage) error {
	if s == nil {
		return nil
	}
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if s.grant(n, stage) {
		return nil
	}
	c := &claim{s, n, stage, make(chan struct{})}
	b.waiting = append(b.waiting, c)
	b.mu.Unlock()
	select {
	case <-c.granted:
	case <-ctx.Done():
	case <-time.After(patience):
	}
	b.mu.Lock()
	if i := slices.Index(b.waiting, c); i >= 0 {
		b.waiting = slices.Delete(b.waiting, i, i+1)
		return ErrFull
	}
	return nil
}

// Give returns n bytes. They go to the longest waiting of those that they are enough for.
func (s *Share) Give(n int) {
	if s == nil {
		return
	}
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used, s.held = b.used-n, s.held-n
	b.waiting = slices.DeleteFunc(b.waiting, func(c *claim) bool {
		granted := c.share.grant(c.bytes, c.stage)
		if granted {
			close(c.granted)
		}
		return granted
	})
}

// Held returns how many bytes the share holds.
func (s *Share) Held() int {
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	return s.held
}

// turnLength is how long one call's reading can keep the next waiting. What takes longer is waiting for git.
const turnLength = 250 * time.Millisecond

// InTurn runs read once no other call has just begun reading, unless ctx ends first. What
// reading takes cannot be known before: to keep ten lines, it may pass through 32 MiB.
func (s *Share) InTurn(ctx context.Context, read func()) error {
	if s != nil {
		select {
		case s.budget.turn <- struct{}{}:
			pass := sync.OnceFunc(func() { <-s.budget.turn })
			defer pass()
			defer time.AfterFunc(turnLength, pass).Stop()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	read()
	return nil
}

type key struct{}

// With returns a context whose work is charged to the share.
func With(ctx context.Context, s *Share) context.Context { return context.WithValue(ctx, key{}, s) }

// From returns the context's share, or nil.
func From(ctx context.Context) *Share {
	s, _ := ctx.Value(key{}).(*Share)
	return s
}
