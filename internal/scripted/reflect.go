package scripted

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Sampling is a sampling request.
type Sampling struct {
	SystemPrompt     string
	MaxTokens        int
	Temperature      *float64
	StopSequences    []string
	Messages         []struct{ Content struct{ Text string } }
	ModelPreferences struct{ Hints []struct{ Name string } }
}

// Text is what the model is asked.
func (s Sampling) Text() string { return s.Messages[0].Content.Text }

// Says is a sampling result that holds text.
func Says(text string) Object {
	return Object{"role": "assistant", "model": "scripted-1", "stopReason": "endTurn", "content": Object{"type": "text", "text": text}}
}

// CutOff is a sampling result that hit the token limit.
func CutOff(text string) Object {
	result := Says(text)
	result["stopReason"] = "maxTokens"
	return result
}

// Always answers every sampling request with one result.
func Always(result any) func(Sampling) any { return func(Sampling) any { return result } }

// An Outcome is a result or a failure of the tool, spelled as the contract spells it.
type Outcome struct {
	Reflection    string   `json:"reflection"`
	Verdict       string   `json:"verdict"`
	Confidence    *float64 `json:"confidence"`
	RevisedAnswer string   `json:"revised_answer"`
	Findings      []struct {
		Title, Detail, Severity, File, Quote, Status string
		Line, Reviewers                              int
		RaisedBy                                     int `json:"raised_by"`
		Models                                       []string
		ID, State                                    string
		InChange                                     *bool `json:"in_change"`
		Reproduction                                 *struct{ Script, Output, After, Before string }
	} `json:"findings"`
	Closed []struct{ ID, Title, File, State, Reason string } `json:"closed"`
	Claims []struct {
		Claim, Status, Quote, File string
		Line                       int
	} `json:"claims"`
	Steps []struct {
		Question string `json:"question"`
		Answer   string `json:"answer"`
		Model    string `json:"model"`
	} `json:"steps"`
	Metadata struct {
		TokensUsed     int  `json:"tokens_used"`
		InputTokens    int  `json:"input_tokens"`
		InputEstimated bool `json:"input_estimated"`
		CachedTokens   int  `json:"cached_tokens"`
		Models         []struct {
			Source, Model string
			Calls         int
			InputTokens   int `json:"input_tokens"`
			OutputTokens  int `json:"output_tokens"`
		} `json:"models"`
		ReflectionTimeMS int                             `json:"reflection_time_ms"`
		TokensEstimated  bool                            `json:"tokens_estimated"`
		Source           string                          `json:"source"`
		Model            string                          `json:"model"`
		Strategy         string                          `json:"strategy"`
		ModelCalls       int                             `json:"model_calls"`
		ThreadID         string                          `json:"thread_id"`
		Truncated        bool                            `json:"truncated"`
		Incomplete       bool                            `json:"incomplete"`
		Root             string                          `json:"root"`
		Read             []string                        `json:"read"`
		Skipped          []struct{ Path, Reason string } `json:"skipped"`
		Warnings         []string                        `json:"warnings"`
	} `json:"metadata"`
	Error   string `json:"error"`
	Details string `json:"details"`

	// Rounds counts the input_required results before Last.
	Rounds int        `json:"-"`
	Last   ToolResult `json:"-"`
}

// Failure is the error with its details, or nothing.
func (o Outcome) Failure() string { return strings.TrimSpace(o.Error + " " + o.Details) }

// Warnings are all the warnings in one text.
func (o Outcome) Warnings() string { return strings.Join(o.Metadata.Warnings, "\n") }

// A ToolResult is the result of one tools/call.
type ToolResult struct {
	ResultType        string
	InputRequests     map[string]Message
	RequestState      string
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
	IsError           bool

	Raw json.RawMessage `json:"-"`
	// Error is a protocol error.
	Error *Error `json:"-"`
}

// Outcome reads the result's text.
func (r ToolResult) Outcome() Outcome {
	o := Outcome{Last: r}
	if r.Error != nil {
		o.Error = "protocol error: " + r.Error.Message
	} else if len(r.Content) != 1 || json.Unmarshal([]byte(r.Content[0].Text), &o) != nil || r.IsError != (o.Error != "") {
		o.Error = "malformed result: " + string(r.Raw)
	}
	return o
}

// Reflect calls the tool, and makes whatever round trips it asks for.
func (h *Host) Reflect(ctx context.Context, arguments any) Outcome {
	result := h.Call(ctx, arguments, "", nil)
	rounds := 0
	for ; result.ResultType == "input_required" && rounds < 20; rounds++ {
		result = h.Call(ctx, arguments, result.RequestState, h.Respond(result))
	}
	o := result.Outcome()
	o.Rounds = rounds
	return o
}

// Call makes one tools/call.
func (h *Host) Call(ctx context.Context, arguments any, state string, responses Object) ToolResult {
	params := Object{"name": "reflect", "arguments": arguments}
	if state != "" {
		params["requestState"] = state
	}
	if responses != nil {
		params["inputResponses"] = responses
	}
	reply := h.Request(ctx, "tools/call", params)
	result := ToolResult{Raw: reply.Result, Error: reply.Error}
	_ = json.Unmarshal(reply.Result, &result) // Outcome reports a malformed one.
	return result
}

// Respond answers the requests of an input_required result.
func (h *Host) Respond(result ToolResult) Object {
	responses := Object{}
	for _, id := range slices.Sorted(maps.Keys(result.InputRequests)) {
		switch response := h.result(result.InputRequests[id].Method, result.InputRequests[id].Params).(type) {
		case nil:
		case *Error:
			responses[id] = Object{"action": "decline"}
		default:
			responses[id] = response
		}
	}
	return responses
}
