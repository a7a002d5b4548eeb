// Package scripted has the MCP host and the model endpoint that tests and
// benchmarks share. They speak the wire formats themselves, and import nothing of ours.
package scripted

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
)

// The newest protocol version in which a server calls the host, and the first in which it cannot.
const (
	Older = "2025-11-25"
	Newer = "2026-07-28"
)

// Versions are all the protocol's versions.
var Versions = []string{"2024-11-05", "2025-03-26", "2025-06-18", Older, Newer}

// Object is a JSON object.
type Object = map[string]any

// A Message is any JSON-RPC message.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *Error          `json:"error"`
}

// An Error is a JSON-RPC error. One of code 0 is the host's own: no reply came.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// A Host is an MCP client. Set its fields, then attach it with [Host.Pipe] or [Host.HTTP].
type Host struct {
	Version string
	Name    string
	// Sample returns a sampling request's result, an [*Error], or nil to give no answer.
	// If it is nil itself, the host does not declare sampling.
	Sample func(Sampling) any
	// Root, if set, is the URI of the one root that the host declares.
	Root string
	// Observe, if set, sees each message of the server's, and the method that it answers.
	Observe func(data []byte, answers string)
	// Progress makes calls carry a progress token.
	Progress bool
	// Forget keeps no record of what was received.
	Forget bool
	// Dial, if set, makes the connections of [Host.HTTP].
	Dial func(ctx context.Context, network, address string) (net.Conn, error)

	send func(ctx context.Context, message Object) error

	mu       sync.Mutex
	lastID   int
	waiting  map[string]waiter
	ended    bool
	received []Message
	sampled  []Sampling
}

type waiter struct {
	method string
	reply  chan Message
}

// Handshake opens the session as the host's version does, and returns the server's reply.
func (h *Host) Handshake() Message {
	if h.Version == Newer {
		return h.Request(context.Background(), "server/discover", nil)
	}
	reply := h.Request(context.Background(), "initialize",
		Object{"protocolVersion": h.Version, "capabilities": h.capabilities(), "clientInfo": h.info()})
	_ = h.send(context.Background(), Object{"jsonrpc": "2.0", "method": "notifications/initialized"})
	return reply
}

func (h *Host) info() Object { return Object{"name": cmp.Or(h.Name, "scripted"), "version": "1"} }

func (h *Host) capabilities() Object {
	capabilities := Object{}
	if h.Sample != nil {
		capabilities["sampling"] = Object{}
	}
	if h.Root != "" {
		capabilities["roots"] = Object{}
	}
	return capabilities
}

// Request sends one request and waits for its reply. If ctx ends first, it cancels the request.
func (h *Host) Request(ctx context.Context, method string, params Object) Message {
	reply := make(chan Message, 1)
	h.mu.Lock()
	h.lastID++
	id, ended := h.lastID, h.ended
	h.waiting[strconv.Itoa(id)] = waiter{method, reply}
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.waiting, strconv.Itoa(id))
	}()
	if ended {
		return noReply("the server has gone")
	}

	meta := Object{}
	if h.Version == Newer {
		meta["io.modelcontextprotocol/protocolVersion"] = h.Version
		meta["io.modelcontextprotocol/clientCapabilities"] = h.capabilities()
		meta["io.modelcontextprotocol/clientInfo"] = h.info()
	}
	if h.Progress {
		meta["progressToken"] = id
	}
	all := Object{"_meta": meta}
	maps.Copy(all, params)
	if err := h.send(ctx, Object{"jsonrpc": "2.0", "id": id, "method": method, "params": all}); err != nil && ctx.Err() == nil {
		return noReply(err.Error())
	}
	select {
	case message := <-reply:
		return message
	case <-ctx.Done():
		_ = h.send(context.WithoutCancel(ctx), Object{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": Object{"requestId": id}})
		return noReply("cancelled")
	}
}

func noReply(why string) Message { return Message{Error: &Error{Message: why}} }

func (h *Host) receive(data []byte) {
	var m Message
	if json.Unmarshal(data, &m) != nil {
		m = Message{Result: data} // A batch.
	}
	h.mu.Lock()
	var w waiter
	if m.Method == "" {
		w = h.waiting[string(m.ID)]
		delete(h.waiting, string(m.ID))
	}
	if w.reply == nil && !h.Forget {
		h.received = append(h.received, m)
	}
	h.mu.Unlock()

	if h.Observe != nil {
		h.Observe(data, w.method)
	}
	if w.reply != nil {
		w.reply <- m
	}
	if m.Method != "" && m.ID != nil {
		go h.answer(m)
	}
}

func (h *Host) answer(request Message) {
	reply := Object{"jsonrpc": "2.0", "id": request.ID}
	switch result := h.result(request.Method, request.Params).(type) {
	case nil:
		return
	case *Error:
		reply["error"] = result
	default:
		reply["result"] = result
	}
	_ = h.send(context.Background(), reply) // The server may have gone.
}

func (h *Host) result(method string, params json.RawMessage) any {
	if method == "roots/list" {
		return Object{"roots": []Object{{"uri": h.Root}}}
	}
	var s Sampling
	if err := json.Unmarshal(params, &s); err != nil || h.Sample == nil {
		return &Error{Code: -32602, Message: "unexpected sampling request"}
	}
	if !h.Forget {
		h.mu.Lock()
		h.sampled = append(h.sampled, s)
		h.mu.Unlock()
	}
	return h.Sample(s)
}

// Sampled returns the sampling requests so far.
func (h *Host) Sampled() []Sampling {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.sampled)
}

// Received returns the server's messages of one method. With no method, it
// returns the replies that no [Host.Request] was waiting for.
func (h *Host) Received(method string) []Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.received), func(m Message) bool { return m.Method != method })
}
