package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toby/mirror-mcp/internal/budget"
	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/source/received"
	"github.com/toby/mirror-mcp/internal/text"
)

// defaultSamplingTimeout is short, since some hosts never answer.
const defaultSamplingTimeout = 2 * time.Minute

// codeUserRejected is the error code that the specification suggests for a no.
const codeUserRejected = -1

// Not every host uses that code.
var soundsDeclined = text.Pattern(`(?i)declin|\bdenied|\buser\b.*\b(reject|cancel|refus)|(reject|cancel|refus)\w* by (the )?user`)

var errDeclined = failure.New("the sampling request was declined",
	"approve it in the host and call again, or carry on without a reflection").Because(failure.ErrDeclined)

// A calledHost is the model of a client before 2026-07-28, which takes requests from the server.
type calledHost struct {
	exchange *exchange
	session  *mcp.ServerSession
	// listening ends when no reply can come any more.
	listening context.Context
	timeout   time.Duration
}

func (h calledHost) Complete(ctx context.Context, p model.Prompt) (model.Reply, error) {
	timeout := cmp.Or(h.timeout, defaultSamplingTimeout)
	silent := failure.New("no reply within "+timeout.String(), "approve the sampling request in the host, or raise --timeout")
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, silent.Because(failure.ErrSilent))
	defer cancel()
	ctx, stop := endWith(ctx, h.listening)
	defer stop()

	params := samplingRequest(h.exchange, p)
	if p.Costly() && p.Room == 0 { // Others may wait for it to be sent, which only a stand-in is told of.
		params.Messages[0].Content[0] = &mcp.TextContent{Text: h.exchange.name(func() io.Reader {
			source.Release(ctx)
			return io.MultiReader(strings.NewReader(`"`), p.Text().Escaped(), strings.NewReader(`"`))
		})}
	}
	// Plain CreateMessage rejects a reply of several blocks.
	result, err := h.session.CreateMessageWithTools(ctx, params)
	if err == nil {
		reply, err := replyOf(result)
		if full := h.exchange.share.Take(len(reply.Text), budget.Finishing); full != nil {
			return model.Reply{}, full
		}
		return reply, err
	}
	if ctx.Err() != nil {
		return model.Reply{}, context.Cause(ctx)
	}
	if wire, ok := errors.AsType[*jsonrpc.Error](err); ok {
		if wire.Code == jsonrpc.CodeMethodNotFound {
			return model.Reply{}, source.ErrNoSampling
		}
		if wire.Code == codeUserRejected || soundsDeclined().MatchString(wire.Message) {
			return model.Reply{}, errDeclined
		}
		err = wire
	}
	return model.Reply{}, failure.New("sampling failed",
		"check the host's sampling settings, or name another source in --model; it said: %s", text.OneLine(err.Error(), 500)).Because(source.ErrHostError)
}

func samplingRequest(x *exchange, p model.Prompt) *mcp.CreateMessageWithToolsParams {
	params := &mcp.CreateMessageWithToolsParams{
		Messages:      []*mcp.SamplingMessageV2{{Role: "user", Content: []mcp.Content{&mcp.TextContent{Text: x.text(p.Text()...)}}}},
		SystemPrompt:  x.text(p.System),
		MaxTokens:     int64(p.Budget()),
		Temperature:   p.Temperature,
		StopSequences: p.Stop,
	}
	if p.Hint != "" {
		params.ModelPreferences = &mcp.ModelPreferences{Hints: []*mcp.ModelHint{{Name: p.Hint}}}
	}
	return params
}

func replyOf(result *mcp.CreateMessageWithToolsResult) (model.Reply, error) {
	var texts []string
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	if len(texts) == 0 && len(result.Content) > 0 {
		return model.Reply{}, failure.New("the reply holds no text", "choose a text model for sampling in the host, or name another source in --model")
	}
	return received.Ended(model.Reply{Text: strings.Join(texts, "\n"), Model: result.Model}, result.StopReason)
}
