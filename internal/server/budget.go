package server

import "sync/atomic"

// A budget is a limit that refuses at once instead of making anyone wait.
type budget struct {
	limit int64
	used  atomic.Int64
}

// take reports whether there was room for n. If so, the caller must give it back.
func (b *budget) take(n int64) bool {
	if b.used.Add(n) > b.limit {
		b.give(n)
		return false
	}
	return true
}

func (b *budget) give(n int64) { b.used.Add(-n) }

func (b *budget) full() bool { return b.used.Load() >= b.limit }
