package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toby/mirror-mcp/internal/model"
)

const (
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	sessionTimeout = time.Hour
	// drainTimeout is inside the 30 seconds that Kubernetes allows by default.
	drainTimeout = 25 * time.Second
)

// ServeStreamable serves Streamable HTTP until ctx ends, then lets the calls in
// flight finish. If token is not empty, clients of /mcp must bear it.
func (s *Server) ServeStreamable(ctx context.Context, listener net.Listener, token string) error {
	serving, stopServing := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopServing(errStopping)

	// One handler cannot serve both the older protocol versions and the newer.
	stateful, stateless := s.protocol(serving, serving), s.protocol(serving, serving)
	older := streamable(stateful, mcp.StreamableHTTPOptions{SessionTimeout: sessionTimeout})
	newer := streamable(stateless, mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true})
	g := &gate{server: s, sessions: stateful, stopping: ctx}

	mux := http.NewServeMux()
	mux.Handle("/mcp", sameOrigin(requireToken(token, g.admit(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet { // A session's event stream would hold Shutdown up.
			ctx, stop := endWith(r.Context(), serving)
			defer stop()
			r = r.WithContext(ctx)
		}
		if isStateless(r) {
			newer.ServeHTTP(w, r)
		} else {
			older.ServeHTTP(w, r)
		}
	}))))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if ctx.Err() != nil {
			http.Error(w, "stopping", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	server := &http.Server{
		Handler:           mux,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       bodyTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.engine.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	// The listener stays open meanwhile: sampling replies arrive as new requests.
	s.engine.Log.Info("stopping", "calls", s.calls.Load())
	for limit := time.Now().Add(drainTimeout); s.calls.Load() > 0 && time.Now().Before(limit); {
		time.Sleep(20 * time.Millisecond)
	}
	stopServing(errStopping)
	defer func() {
		for session := range stateful.Sessions() {
			go session.Close()
		}
	}()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), exitGrace)
	defer cancel()
	if err := server.Shutdown(last); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

func streamable(server *mcp.Server, opts mcp.StreamableHTTPOptions) http.Handler {
	opts.MaxRequestBodyBytes = model.MaxMessageBytes
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &opts)
}

func isStateless(r *http.Request) bool {
	return r.Header.Get("Mcp-Protocol-Version") >= firstRoundTripVersion
}
