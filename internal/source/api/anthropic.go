package api

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/proc"
)

// anthropicToken is what gateways take in place of a key.
const anthropicToken = "ANTHROPIC_AUTH_TOKEN"

// anthropic is the Messages API.
var anthropic = dialect{
	address:        "https://api.anthropic.com",
	addressVar:     "ANTHROPIC_BASE_URL",
	keyVars:        []string{"ANTHROPIC_API_KEY", anthropicToken},
	maxTemperature: 1,
	path: func(base string, _ request) string {
		return trimSuffixes(base, "/messages", "/v1") + "/v1/messages"
	},
	authorize: func(header http.Header, _ string, environ proc.Environ) {
		header.Set("Anthropic-Version", "2023-06-01")
		if key := environ.Get("ANTHROPIC_API_KEY"); key != "" {
			header.Set("X-Api-Key", key)
		}
		bearer(header, environ.Get(anthropicToken), nil)
	},
	encode: encodeAnthropic,
	decode: decodeAnthropic,
}

func encodeAnthropic(r request) any {
	return struct {
		Model       string        `json:"model"`
		System      string        `json:"system,omitempty"`
		Messages    []chatMessage `json:"messages"`
		MaxTokens   int           `json:"max_tokens"`
		Temperature *float64      `json:"temperature,omitempty"`
		Stop        []string      `json:"stop_sequences,omitempty"`
		Stream      bool          `json:"stream"`
	}{r.model, r.System, []chatMessage{{"user", r.content("text", "cache_control", ephemeral)}}, r.maxTokens, r.temperature(), r.Stop, false}
}

var ephemeral = object{"type": "ephemeral"}

type anthropicMessage struct {
	Model      string  `json:"model"`
	Content    content `json:"content"`
	StopReason string  `json:"stop_reason"`
	Usage      struct {
		Input   int `json:"input_tokens"` // Only what was neither read from the cache nor written to it.
		Read    int `json:"cache_read_input_tokens"`
		Written int `json:"cache_creation_input_tokens"`
		Output  int `json:"output_tokens"`
	} `json:"usage"`
}

// readMessage returns the message that a body holds, or that a stream comes to.
func readMessage(data []byte) (m anthropicMessage, err error) {
	events, streamed, err := values[struct {
		anthropicMessage
		Type    string
		Message anthropicMessage
		Delta   struct {
			Text, Thinking string
			StopReason     string `json:"stop_reason"`
		}
	}](data)
	if !streamed || err != nil {
		return events[0].anthropicMessage, err
	}
	var text strings.Builder
	for _, event := range events {
		if event.Type == "message_start" {
			m = event.Message
		}
		text.WriteString(event.Delta.Text)
		m.Content.thought = m.Content.thought || event.Delta.Thinking != ""
		m.StopReason, m.Usage.Output = cmp.Or(event.Delta.StopReason, m.StopReason, brokeOff), max(m.Usage.Output, event.Usage.Output)
	}
	m.Content.text = text.String()
	return m, nil
}

func decodeAnthropic(data []byte) (completion, error) {
	body, err := readMessage(data)
	u := body.Usage
	return completion{
		Reply:   model.Reply{Text: body.Content.text, Model: body.Model, Usage: model.Usage{Input: u.Input + u.Read + u.Written, Cached: u.Read, Output: u.Output}},
		ending:  body.StopReason,
		thought: body.Content.thought && body.StopReason != "end_turn",
	}, err
}
