package server

// This file works around the SDK. Each function says what goes wrong without it.

import (
	"context"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toby/mirror-mcp/internal/source/program"
	"github.com/toby/mirror-mcp/internal/text"
)

// recoverPanics keeps a handler's panic from ending the process.
func recoverPanics(log *slog.Logger) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
			defer func() {
				if recover() != nil { // The value is not logged: it may hold users' text.
					log.Error("panic", "method", method, "stack", string(debug.Stack()))
					result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "internal error; please report this bug"}
				}
			}()
			return next(ctx, method, req)
		}
	}
}

// cancelWith cancels handlers when serving ends. The SDK would wait for them.
func cancelWith(serving context.Context) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			ctx, stop := endWith(ctx, serving)
			defer stop()
			return next(ctx, method, req)
		}
	}
}

// endWith returns a copy of ctx that also ends when other does, with its cause.
func endWith(ctx, other context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(other, func() { cancel(context.Cause(other)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// trimInitialize keeps only what we use of an initialize request. The SDK
// would hold all of it for as long as the session lasts, outside the budget.
func trimInitialize(next mcp.MethodHandler) mcp.MethodHandler {
	short := func(s string) string { return strings.Clone(text.Clip(s, 200)) }
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if params, ok := req.GetParams().(*mcp.InitializeParams); ok && params != nil {
			params.Meta, params.ProtocolVersion = nil, short(params.ProtocolVersion)
			if info := params.ClientInfo; info != nil {
				*info = mcp.Implementation{Name: short(info.Name)}
			}
			if c := params.Capabilities; c != nil {
				*c = mcp.ClientCapabilities{Sampling: c.Sampling, RootsV2: c.RootsV2}
			}
		}
		return next(ctx, method, req)
	}
}

// answerDiscover answers server/discover without starting the session. A client
// that tires of waiting sends initialize next, which the SDK would refuse as a duplicate.
func answerDiscover(capabilities *mcp.ServerCapabilities) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if method != "server/discover" {
				return next(ctx, method, req)
			}
			return &mcp.DiscoverResult{
				SupportedVersions: versionsFor(req),
				Capabilities:      capabilities,
				Instructions:      instructions,
				Cacheable:         mcp.Cacheable{CacheScope: "public"},
			}, nil
		}
	}
}

// versionsFor keeps Copilot CLI to the older protocol versions. Under copilot -p it never answers a sampling
// request: there we can stop waiting, but after input_required its call would hang for good.
func versionsFor(req mcp.Request) []string {
	versions := mcp.SupportedProtocolVersions()
	if discover, ok := req.(*mcp.ServerRequest[*mcp.DiscoverParams]); ok && discover.ClientInfo() != nil &&
		(program.Host{Client: discover.ClientInfo().Name}).Program() == "copilot" {
		return slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return v >= firstRoundTripVersion })
	}
	return versions
}

// withTemperature is a sampling request that keeps a temperature of zero, which the SDK omits.
type withTemperature struct {
	*mcp.CreateMessageWithToolsParams
	Temperature float64 `json:"temperature"`
}

// sendZeroTemperature applies [withTemperature] to the requests that the server sends.
func sendZeroTemperature(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if params, ok := req.GetParams().(*mcp.CreateMessageWithToolsParams); ok {
			req = &mcp.ServerRequest[withTemperature]{
				Session: req.GetSession().(*mcp.ServerSession),
				Params:  withTemperature{params, params.Temperature},
			}
		}
		return next(ctx, method, req)
	}
}

// fixInputRequired applies [withTemperature] to an input_required result, and
// leaves out the "content": null that the SDK would add.
func fixInputRequired(next mcp.MethodHandler) mcp.MethodHandler {
	type request struct {
		Method string `json:"method"`
		Params any    `json:"params"`
	}
	type inputRequired struct {
		mcp.ResultBase
		ResultType    string             `json:"resultType"`
		InputRequests map[string]request `json:"inputRequests"`
		RequestState  string             `json:"requestState"`
	}
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		call, ok := result.(*mcp.CallToolResult)
		if err != nil || !ok || call.InputRequests == nil {
			return result, err
		}
		requests := map[string]request{}
		for id, input := range call.InputRequests {
			requests[id] = request{"roots/list", input}
			if params, ok := input.(*mcp.CreateMessageWithToolsParams); ok {
				requests[id] = request{"sampling/createMessage", withTemperature{params, params.Temperature}}
			}
		}
		return &inputRequired{ResultType: "input_required", InputRequests: requests, RequestState: call.RequestState}, nil
	}
}
