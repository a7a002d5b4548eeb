package server

import (
	"context"
	"io"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
)

const (
	// inputGrace is how long calls may run on after the end of input,
	// so that `printf ... | mirror-mcp` prints its replies.
	inputGrace = 2 * time.Second
	// exitGrace is how long cancelled calls have to end their programs and say so.
	exitGrace = time.Second
)

var (
	errInputEnded = failure.New("the client closed its end before it replied", "keep stdin open until the result comes")
	errStopping   = failure.New("the server is stopping", "call again once it has restarted")
)

// ServeStdio serves one client until its input ends or ctx does.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	s.local = true
	serving, stopServing := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopServing(errStopping)
	listening, stopListening := context.WithCancelCause(serving)
	defer stopListening(errStopping)

	p := newPipe(in, out, s.exchanges, func() { stopListening(errInputEnded) })
	session, err := s.protocol(serving, listening).Connect(serving, p, nil)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- session.Wait() }()

	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	case <-listening.Done():
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
		case <-time.After(inputGrace):
		}
	}
	stopServing(errStopping)
	go session.Close()
	select {
	case <-done:
	case <-time.After(exitGrace): // The client is not reading.
	}
	return nil
}
