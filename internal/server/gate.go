package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toby/mirror-mcp/internal/model"
)

const (
	bodyTimeout = time.Minute
	maxSessions = 4096
	// maxBodiesBytes bounds the bodies of all requests in flight, together.
	maxBodiesBytes = 256 << 20
)

var errNoRoom = errors.New("the requests in flight are over the limit of 256 MiB; try again shortly")

// A gate refuses, quickly and by name, the HTTP requests that are past a limit.
type gate struct {
	calls    *budget
	bodies   budget
	sessions *mcp.Server
	stopping context.Context
}

func (g *gate) admit(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > model.MaxMessageBytes {
			turnAway(w, http.StatusRequestEntityTooLarge, tooLarge)
			return
		}
		metered := &meter{Reader: http.MaxBytesReader(w, r.Body, model.MaxMessageBytes), budget: &g.bodies}
		defer func() { g.bodies.give(metered.taken) }()
		body, err := io.ReadAll(metered)
		if status, reason := g.objection(r, body, err); status != 0 {
			turnAway(w, status, reason)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next(w, r)
	}
}

// objection returns a status of 0 for a request that may pass.
func (g *gate) objection(r *http.Request, body []byte, readErr error) (status int, reason string) {
	_, oversized := errors.AsType[*http.MaxBytesError](readErr)
	opensSession := r.Method == http.MethodPost && !isStateless(r) && r.Header.Get("Mcp-Session-Id") == ""
	switch {
	case oversized:
		return http.StatusRequestEntityTooLarge, tooLarge
	case errors.Is(readErr, errNoRoom):
		return http.StatusServiceUnavailable, readErr.Error()
	case readErr != nil:
		return http.StatusRequestTimeout, "the body did not arrive whole within a minute"
	case g.stopping.Err() != nil && (opensSession || startsReflection(body)):
		return http.StatusServiceUnavailable, errStopping.Error()
	case g.calls.full() && startsReflection(body):
		return http.StatusTooManyRequests, errBusy.Error()
	case opensSession && g.sessionCount() >= maxSessions:
		return http.StatusServiceUnavailable, fmt.Sprintf("the limit of %d sessions is reached; end those that you no longer use", maxSessions)
	}
	return 0, ""
}

// startsReflection tells new work from the replies and cancellations that end work.
func startsReflection(body []byte) bool {
	var message struct {
		Method string
		Params struct{ RequestState string }
	}
	return json.Unmarshal(body, &message) == nil && message.Method == "tools/call" && message.Params.RequestState == ""
}

func (g *gate) sessionCount() (n int) {
	for range g.sessions.Sessions() {
		n++
	}
	return n
}

// A meter charges what is read to a budget.
type meter struct {
	io.Reader
	budget *budget
	taken  int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if !m.budget.take(int64(n)) {
		return 0, errNoRoom
	}
	m.taken += int64(n)
	return n, err
}

// turnAway writes a JSON-RPC error, which clients show to their users.
func turnAway(w http.ResponseWriter, status int, reason string) {
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	data, _ := jsonrpc.EncodeMessage(refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, reason))
	_, _ = w.Write(data)
}
