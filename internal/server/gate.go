package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toby/mirror-mcp/internal/budget"
	"github.com/toby/mirror-mcp/internal/model"
)

const (
	bodyTimeout = time.Minute
	// writeTimeout keeps a client that has stopped reading from holding its share of the budget.
	writeTimeout = time.Minute
	maxSessions  = 4096
)

// A gate makes HTTP requests wait for room in the budget, and refuses by name those that are past a limit.
type gate struct {
	server   *Server
	sessions *mcp.Server
	stopping context.Context
}

func (g *gate) admit(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		x := g.server.exchanges.open()
		defer x.leave()
		in, err := readBody(w, r, x)
		if status, reason := g.refusal(r, in, err); status != 0 {
			turnAway(w, status, reason)
			return
		}
		r.Header.Set(exchangeHeader, x.id)
		r.Body = io.NopCloser(bytes.NewReader(in.message))
		next(&responder{w, g.server.exchanges}, r)
	}
}

// readBody leaves a body unread until there is room for it.
func readBody(w http.ResponseWriter, r *http.Request, x *exchange) (input, error) {
	if r.ContentLength > model.MaxMessageBytes {
		return input{}, errTooLarge
	}
	body := bufio.NewReaderSize(http.MaxBytesReader(w, r.Body, model.MaxMessageBytes), smallBytes)
	full := awaitRoom(r, body, x)
	if full != nil && !errors.Is(full, budget.ErrFull) {
		return input{}, full
	}
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyTimeout)) // The wait was ours.
	if full != nil {
		_, _ = io.Copy(io.Discard, body) // A client that is still writing would see a reset, and not the status.
		return input{}, full
	}
	data := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := data.ReadFrom(body); err != nil {
		return input{}, err
	}
	_ = connection.SetReadDeadline(time.Time{})
	in, err := unpack(data.Bytes())
	if err == nil {
		err = x.accept(&in)
	}
	return in, err
}

// awaitRoom goes by a body's length and its first bytes, which tell a sampling reply from new work.
func awaitRoom(r *http.Request, body *bufio.Reader, x *exchange) error {
	if err := x.share.Take(exchangeBytes+headerBytes(r), budget.Finishing); err != nil {
		return err
	}
	start, err := body.Peek(smallBytes)
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	size, copies, stage := int(r.ContentLength), argumentCopies, budget.Arriving
	if size < 0 {
		size = model.MaxMessageBytes
	}
	if skim(start).Result != nil {
		copies, stage = messageCopies, budget.Finishing
	}
	if err := x.share.Wait(r.Context(), copies*size, stage); err != nil {
		return err
	}
	x.reserved = copies * size
	return nil
}

func headerBytes(r *http.Request) int {
	n := len(r.RequestURI)
	for name, values := range r.Header {
		for _, value := range values {
			n += valueBytes + len(name) + len(value)
		}
	}
	return n
}

// refusal returns a status of 0 for a request that may pass.
func (g *gate) refusal(r *http.Request, in input, readErr error) (status int, reason string) {
	_, oversized := errors.AsType[*http.MaxBytesError](readErr)
	opensSession := r.Method == http.MethodPost && !isStateless(r) && r.Header.Get("Mcp-Session-Id") == ""
	switch {
	case oversized:
		return http.StatusRequestEntityTooLarge, errTooLarge.Error()
	case errors.Is(readErr, errTooLarge), errors.Is(readErr, errTooMany):
		return http.StatusRequestEntityTooLarge, readErr.Error()
	case errors.Is(readErr, budget.ErrFull):
		return http.StatusServiceUnavailable, readErr.Error()
	case readErr != nil:
		return http.StatusRequestTimeout, "the body did not arrive whole within a minute"
	case g.stopping.Err() != nil && (opensSession || in.startsReflection):
		return http.StatusServiceUnavailable, errStopping.Error()
	case g.server.calls.Load() >= maxCalls && in.startsReflection:
		return http.StatusTooManyRequests, errBusy.Error()
	case opensSession && g.sessionCount() >= maxSessions:
		return http.StatusServiceUnavailable, fmt.Sprintf("the limit of %d sessions is reached; end those that you no longer use", maxSessions)
	}
	return 0, ""
}

func (g *gate) sessionCount() (n int) {
	for range g.sessions.Sessions() {
		n++
	}
	return n
}

// A responder fills in the stand-ins of what the SDK writes, which is a whole message at a time.
type responder struct {
	http.ResponseWriter
	exchanges *exchanges
}

func (r *responder) Write(data []byte) (int, error) {
	_ = http.NewResponseController(r).SetWriteDeadline(time.Now().Add(writeTimeout))
	_, err := io.Copy(struct{ io.Writer }{r.ResponseWriter}, r.exchanges.fillIn(data)) // Its ReadFrom would flush.
	return len(data), err
}

func (r *responder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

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
