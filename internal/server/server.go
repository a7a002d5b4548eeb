// Package server speaks MCP: the reflect tool, sampling in every version of the
// protocol, stdio and HTTP. It is the only importer of the SDK.
package server

import (
	"context"
	_ "embed"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
)

//go:embed instructions.md
var instructions string

// A Server offers one engine to MCP clients.
type Server struct {
	engine    *mirror.Engine
	version   string
	timeout   time.Duration
	sealer    sealer
	workspace material.Workspace
	// local is set on stdio, where the client runs on this machine.
	local bool
	// calls counts the tool calls under way.
	calls     atomic.Int64
	exchanges *exchanges
}

// maxCalls bounds the tool calls under way, most of which wait on a model.
const maxCalls = 1024

// Options configure a [Server].
type Options struct {
	Version string
	// Timeout bounds each sampling request that the server sends.
	Timeout time.Duration
	// StateKey lets servers that share it take each other's round trips.
	// Without one, the server draws its own.
	StateKey string
	// Workspace says where files and diffs are. A client may add a root only if it has a working directory.
	Workspace material.Workspace
}

// New returns a server.
func New(engine *mirror.Engine, opts Options) *Server {
	return &Server{
		engine:    engine,
		version:   opts.Version,
		timeout:   opts.Timeout,
		sealer:    newSealer(opts.StateKey),
		workspace: opts.Workspace,
		exchanges: newExchanges(),
	}
}

// protocol returns the SDK's side of the server. Calls are cancelled when
// serving ends, and requests to the host when listening does.
func (s *Server) protocol(serving, listening context.Context) *mcp.Server {
	// Unless told otherwise, the SDK advertises logging and list changes.
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{}}
	server := mcp.NewServer(
		&mcp.Implementation{Name: "mirror-mcp", Version: s.version},
		&mcp.ServerOptions{Instructions: instructions, Capabilities: capabilities},
	)
	server.AddTool(definition(s.engine.Defaults), func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return s.reflect(ctx, listening, req), nil
	})
	addPrompts(server)
	server.AddReceivingMiddleware(recoverPanics(s.engine.Log), cancelWith(serving), trimInitialize, answerDiscover(capabilities), fixInputRequired)
	server.AddSendingMiddleware(sendZeroTemperature)
	return server
}
