package server

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// heartbeat keeps alive the calls of hosts whose time-out progress renews.
const heartbeat = 5 * time.Second

// progress reports each step of one call as it begins, and again while it lasts.
type progress struct {
	ctx     context.Context
	session *mcp.ServerSession
	token   any

	mu      sync.Mutex
	step    string
	sent    int
	timer   *time.Timer
	stopped bool
}

func (p *progress) begin(step string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.step = step
	if p.timer == nil {
		p.timer = time.AfterFunc(heartbeat, p.repeat)
	}
	p.send()
}

func (p *progress) repeat() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.stopped {
		p.send()
	}
}

func (p *progress) send() {
	p.sent++
	p.timer.Reset(heartbeat)
	// A client that cannot be told still gets its result, if it can.
	_ = p.session.NotifyProgress(p.ctx, &mcp.ProgressNotificationParams{ProgressToken: p.token, Progress: float64(p.sent), Message: p.step})
}

// stop makes sure that no progress follows the result.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	if p.timer != nil {
		p.timer.Stop()
	}
}
