package server

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/model"
)

const (
	// firstRoundTripVersion is the first under which a server cannot call the host.
	firstRoundTripVersion = "2026-07-28"
	// Clients stop at 10 rounds, and at 16 MiB.
	maxRounds             = 9
	maxInputRequiredBytes = 12 << 20
	// framing is room for what surrounds one request, or the state, in a result.
	framing = 1 << 10
)

var (
	errOutOfRounds = failure.New("no reply within the limit of 9 rounds",
		"a round carries at most 12 MiB of requests; pass less context, lower depth, or check that the host answers every request")
	errRoundTooLarge = failure.New("a sampling request is over the limit of 12 MiB for one input_required result",
		"pass less context, or lower max_tokens")
)

// A roundTrip is what requestState carries. The server holds nothing between
// rounds, since a client that declines may never call again.
type roundTrip struct {
	State  *mirror.State
	Rounds int
	// Root is the first that the client gave.
	Root string
	// Asked are the ids of the last result's requests. No other response counts.
	Asked []string
}

// An answeredHost is the model of a 2026-07-28 client, whose replies come with the call.
type answeredHost struct {
	trip      roundTrip
	responses mcp.InputResponseMap
}

func (h answeredHost) Ask(ctx context.Context, prompts []model.Prompt) (round model.Round) {
	for _, p := range prompts {
		round.Outcomes = append(round.Outcomes, h.outcome(ctx, p))
	}
	return round
}

func (h answeredHost) outcome(ctx context.Context, p model.Prompt) model.Outcome {
	if response := h.responses[p.ID]; response != nil && slices.Contains(h.trip.Asked, p.ID) {
		delete(h.responses, p.ID) // It is no answer for a second host/HINT.
		if result, ok := response.(*mcp.CreateMessageWithToolsResult); ok {
			return model.OutcomeOf(replyOf(result))
		}
		return model.Outcome{Failure: errDeclined} // {"action": "decline"} decodes as an elicitation result.
	}
	switch {
	case h.trip.Rounds >= maxRounds:
		return model.Outcome{Failure: errOutOfRounds}
	case ctx.Err() != nil:
		return model.Outcome{Failure: failure.Of(context.Cause(ctx))}
	}
	return model.Outcome{Pending: &p}
}

// inputRequired asks for as many of the pending calls as fit. The rest are
// still pending in the next round.
func (s *Server) inputRequired(x *exchange, last roundTrip, waiting mirror.Outcome, request mirror.Request) (*mcp.CallToolResult, error) {
	room := maxInputRequiredBytes - encodedSize(waiting.State)*4/3 - framing
	trip := roundTrip{State: waiting.State, Rounds: last.Rounds + 1, Root: last.Root}
	requests := mcp.InputRequestMap{}
	for _, prompt := range waiting.Pending {
		params := samplingRequest(x, prompt)
		encoded, err := json.Marshal(params)
		if err != nil {
			return nil, err
		}
		size, _ := io.Copy(io.Discard, s.exchanges.fillIn(encoded))
		if room -= int(size) + framing; room < 0 {
			break
		}
		requests[prompt.ID] = params
		trip.Asked = append(trip.Asked, prompt.ID)
	}
	if len(requests) == 0 {
		return nil, errRoundTooLarge
	}
	token, err := s.sealer.seal(trip, request)
	return &mcp.CallToolResult{InputRequests: requests, RequestState: x.text(token)}, err
}

// encodedSize returns how long a state is as JSON, or else that it is far too long.
func encodedSize(state *mirror.State) (size int) {
	for _, o := range state.Transcript {
		size += len(o.Text)
	}
	if size > maxInputRequiredBytes {
		return size
	}
	data, _ := compact(state) // If it fails, so does sealing.
	return len(data)
}
