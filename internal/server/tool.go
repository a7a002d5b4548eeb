package server

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toby/mirror-mcp/internal/budget"
	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/source/program"
)

var (
	errBusy   = failure.New("too many calls are waiting", "the limit is %d at once; try again shortly", maxCalls)
	errHungUp = failure.New("the client hung up", "call again")
)

// reflect handles one call of the tool. Whatever goes wrong is a tool error,
// which a model gets to read, and not a protocol error.
func (s *Server) reflect(ctx, listening context.Context, req *mcp.CallToolRequest) *mcp.CallToolResult {
	result, err := s.run(ctx, listening, req)
	if err != nil {
		return toolError(err)
	}
	return result
}

func toolError(err error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: string(mirror.FailureJSON(err))}}}
}

func (s *Server) run(ctx, listening context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	defer s.calls.Add(-1)
	if s.calls.Add(1) > maxCalls {
		return nil, errBusy
	}
	x := s.exchanges.join(req.Extra.Header.Get(exchangeHeader))
	if x == nil {
		return nil, errHungUp
	}
	defer x.leave()
	ctx = budget.With(ctx, x.share)

	request, err := x.request(req.Params.Arguments)
	if err != nil {
		return nil, err
	}
	var trip roundTrip
	if token := req.Params.RequestState; token != "" {
		if trip, err = s.sealer.open(token, request); err != nil {
			return nil, err
		}
	}
	call := mirror.Call{Request: request, State: trip.State, Workspace: s.workspace}
	if capabilities := req.ClientCapabilities(); request.NeedsRoot() && !s.workspace.Settled() && capabilities != nil && capabilities.RootsV2 != nil {
		if usesRoundTrips(req) && trip.Rounds == 0 {
			return s.rootsRequired(request)
		}
		if trip.State == nil {
			trip.Root = firstRoot(ctx, listening, req)
		}
		call.Workspace.Offered = []string{trip.Root}
	}
	if info := req.ClientInfo(); info != nil && s.local {
		call.Agent = program.Host{Client: info.Name, Model: hostsModel(req), Dir: s.workspace.WorkingDir, Environ: s.workspace.Environ}
	}
	// The SDK would request sampling whether or not the client declared it.
	if capabilities := req.ClientCapabilities(); capabilities != nil && capabilities.Sampling != nil {
		call.Host = source.Together(calledHost{x, req.Session, listening, s.timeout})
		if usesRoundTrips(req) {
			call.Host = answeredHost{trip, req.Params.InputResponses}
		}
	}
	// Without a token, the SDK would send progress with a null one.
	if token := req.Params.GetProgressToken(); token != nil {
		p := &progress{ctx: ctx, session: req.Session, token: token}
		defer p.stop()
		call.Progress = p.begin
	}

	outcome, err := s.engine.Advance(ctx, call)
	if err != nil {
		return nil, err
	}
	if outcome.Result == nil {
		return s.inputRequired(x, trip, outcome, request)
	}
	// Some hosts show the model only the text, and some only structuredContent.
	data := string(outcome.Result.JSON())
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: x.text(data)}}, StructuredContent: x.json(data)}, nil
}

// usesRoundTrips tells the protocol version by the call's own metadata, since a handshake's version is the one
// asked for and not the one agreed. But a session that began in the older protocol versions keeps to them.
func usesRoundTrips(req *mcp.CallToolRequest) bool {
	version, _ := req.Params.Meta[mcp.MetaKeyProtocolVersion].(string)
	handshake := req.Session.InitializeParams()
	return version >= firstRoundTripVersion && (handshake == nil || handshake.ProtocolVersion >= firstRoundTripVersion)
}

// hostsModel returns the model that is making the call. Only Codex says.
func hostsModel(req *mcp.CallToolRequest) string {
	turn, _ := req.Params.Meta["x-codex-turn-metadata"].(map[string]any)
	name, _ := turn["model"].(string)
	return name
}
