package server_test

import (
	"context"
	"io"
	"log/slog"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/server"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// pipes is a listener without sockets, under which a fake clock runs.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error { close(p); return nil }

func (pipes) Addr() net.Addr { return &net.UnixAddr{} }

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	ours, theirs := net.Pipe()
	p <- theirs
	return ours, nil
}

// onFakeClock gives test a host of the older protocol versions, whose user takes 100 seconds
// to approve, and a function that signals the server and waits for its exit.
func onFakeClock(t *testing.T, test func(t *testing.T, host *scripted.Host, stop func())) {
	synctest.Test(t, func(t *testing.T) {
		engine := &mirror.Engine{
			Sources:  source.Sources{Chain: []source.Entry{{Text: source.Host, Kind: source.Host}}},
			Deadline: time.Hour,
			Log:      slog.New(slog.DiscardHandler),
		}
		listener, exited := make(pipes), make(chan struct{})
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			defer close(exited)
			testenv.Equal(t, "error", server.New(engine, server.Options{Timeout: time.Hour}).ServeStreamable(ctx, listener, ""), nil)
		}()
		stop := func() { cancel(); <-exited }
		defer stop()
		host := &scripted.Host{Version: scripted.Older, Dial: listener.dial, Sample: func(scripted.Sampling) any {
			select {
			case <-time.After(100 * time.Second):
				return scripted.Says("It is sound.")
			case <-exited:
				return nil
			}
		}}
		test(t, connect(t, host, "http://localhost/mcp"), stop)
	})
}

func TestACallMayOutlastTheReadTimeoutAndAnIdleSessionExpires(t *testing.T) {
	onFakeClock(t, func(t *testing.T, host *scripted.Host, _ func()) {
		time.Sleep(59 * time.Minute)
		stillServes(t, host)
		time.Sleep(61 * time.Minute)
		testenv.Contains(t, host.Reflect(t.Context(), hello).Failure(), "HTTP 404")
	})
}

func TestASlowRequestIsCutOff(t *testing.T) {
	const head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n"
	for sent, limit := range map[string]time.Duration{head: 10 * time.Second, head + "\r\n{": time.Minute} {
		onFakeClock(t, func(t *testing.T, host *scripted.Host, _ func()) {
			conn, _ := host.Dial(t.Context(), "", "")
			start := time.Now()
			_, _ = io.WriteString(conn, sent)
			_, _ = io.ReadAll(conn)
			testenv.Equal(t, "wait", time.Since(start).Truncate(time.Second), limit)
		})
	}
}

func TestStoppingWaitsForABoundedTime(t *testing.T) {
	onFakeClock(t, func(t *testing.T, host *scripted.Host, stop func()) {
		result := make(chan scripted.Outcome)
		go func() { result <- host.Reflect(t.Context(), hello) }()
		synctest.Wait()
		start := time.Now()
		stop()
		testenv.Equal(t, "wait", time.Since(start).Truncate(5*time.Second), 25*time.Second)
		testenv.Contains(t, (<-result).Failure(), "the server is stopping")
	})
}
