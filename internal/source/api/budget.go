package api

// This file decides how many tokens a request asks for. Thinking counts against them in every API. A call that
// runs out is paid for, and a request for too many is rejected for free, so in doubt we ask for more.

import (
	"cmp"
	"strconv"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source/received"
	"github.com/toby/mirror-mcp/internal/text"
)

// tokens returns a request's budget. A ceiling above 0 bounds what is our own choice.
func (a *api) tokens(p model.Prompt, quirks quirk, ceiling int) int {
	tokens := p.Budget()
	if quirks.has(ranOutThinking) || p.Costly() || p.MaxTokens == 0 && quirks.has(thinksAtLength) {
		tokens += a.ReasoningTokens
	}
	return max(min(tokens, cmp.Or(ceiling, tokens)), p.MaxTokens)
}

// fewerTokens returns the budget to try after a request for too many, or 0 if there is none.
func fewerTokens(r request, rejected *statusError) int {
	least := cmp.Or(r.MaxTokens, min(r.Need, model.DefaultMaxTokens))
	fits := rejected.statedLimit()
	if rejected.tooLong() { // The limit is the window, and the estimate may be low.
		fits -= r.Joined().Tokens() * 5 / 4
	}
	switch {
	case r.maxTokens <= least:
		return 0
	case least <= fits && fits < r.maxTokens:
		return fits
	case r.maxTokens > r.Budget():
		return max(r.maxTokens/2, r.Budget())
	default:
		return max(r.maxTokens/2, least)
	}
}

// limitIn has the words of OpenAI, vLLM, Anthropic and TGI, and then Gemini's.
var limitIn = text.Pattern(`(?:context length is |at most |> |<= )(\d{3,7})\b|\b(\d{3,7}) \(exclusive\)`)

// statedLimit returns the window or the output limit that a rejection names, or 0.
func (e *statusError) statedLimit() int {
	match := limitIn().FindStringSubmatch(e.message)
	if match == nil {
		return 0
	}
	limit, _ := strconv.Atoi(match[1] + match[2])
	if match[2] != "" {
		limit--
	}
	return limit
}

// ranOutThinking reports whether thinking left the answer too few tokens.
func (c completion) ranOutThinking(p model.Prompt) bool {
	visible, thought := received.WithoutThinking(c.Text, p.Text())
	return c.Truncated && c.Cut == "" && (c.thought || thought || visible == "")
}

// thoughtAtLength reports whether the model's thinking might not have fitted in a smaller step's budget.
func (c completion) thoughtAtLength(p model.Prompt) bool {
	visible, thought := received.WithoutThinking(c.Text, p.Text())
	if c.Output == 0 {
		return c.thought || thought
	}
	// Code takes up to twice the estimate. What overruns the step's own budget is thinking too, however it is marked.
	return c.Output > min(2*model.EstimateTokens(visible)+model.DefaultMaxTokens, p.Budget())
}

// noRoomToThink keeps the first reply, if it has text, when every larger budget was rejected.
func noRoomToThink(first model.Reply, rejected *statusError) (model.Reply, error) {
	const fix = "give the model a larger window or output limit, or have it think less"
	if visible, _ := received.WithoutThinking(first.Text, nil); visible == "" {
		return first, failure.New("the model's window has no room for its thinking", "%s; it said: %s", fix, rejected.message)
	}
	first.Warnings = append(first.Warnings, "the model's window has no room for --reasoning-tokens more; "+fix)
	return first, nil
}
