package api

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source/received"
	"github.com/toby/mirror-mcp/internal/text"
)

// openAI is the Chat Completions API, which most local servers speak too.
var openAI = dialect{
	address:        "https://api.openai.com",
	addressVar:     "OPENAI_BASE_URL",
	keyVars:        []string{"OPENAI_API_KEY"},
	maxTemperature: 2,
	path:           chatPath,
	authorize:      bearer,
	encode:         encodeChat,
	decode:         decodeChat,
}

var versioned = text.Pattern(`/v\d`)

// chatPath joins as OpenAI's SDKs do. Only a bare host gets /v1, or one that has proved to want it.
func chatPath(base string, r request) string {
	trimmed := trimSuffixes(base, "/chat/completions", "/responses")
	if trimmed == base && !versioned().MatchString(base) && (base == "" || r.quirks.has(versionedPath)) {
		trimmed += "/v1"
	}
	if r.quirks.has(responsesOnly) {
		return trimmed + "/responses"
	}
	return trimmed + "/chat/completions"
}

type chatMessage struct {
	Role    string `json:"role"`
	Content any    `json:"content"`
}

func chatMessages(system string, content any) []chatMessage {
	if system == "" {
		return []chatMessage{{"user", content}}
	}
	return []chatMessage{{"system", system}, {"user", content}}
}

// From GPT-5.6 a cache ends where it is told to. Left alone, it would end after each call's own part.
var takesBreakpoints = text.Pattern(`(?:^|/)gpt-(?:5\.(?:[6-9]|\d\d)|[6-9](?:\D|$))`)

// openAIBody returns what both of OpenAI's APIs take, and the message in parts of the given type.
func openAIBody(r request, partType string) (body object, content any) {
	body, content = object{"model": r.model, "stream": false}, wholeText
	if t := r.temperature(); t != nil {
		body["temperature"] = t
	}
	switch {
	case !r.Cache:
		return body, content
	case strings.HasPrefix(r.model, "anthropic/"): // Behind a gateway.
		return body, r.content(partType, "cache_control", ephemeral)
	case takesBreakpoints().MatchString(r.model):
		explicit := object{"mode": "explicit"}
		body["prompt_cache_options"], content = explicit, r.content(partType, "prompt_cache_breakpoint", explicit)
	}
	body["prompt_cache_key"] = r.Shared.Digest()
	return body, content
}

func encodeChat(r request) any {
	if r.quirks.has(responsesOnly) {
		return encodeResponses(r)
	}
	body, content := openAIBody(r, "text")
	body["messages"] = chatMessages(r.System, content)
	if len(r.Stop) > 0 {
		body["stop"] = r.Stop
	}
	// The older name goes first: Ollama ignores the newer one without a word.
	if r.quirks.has(completionTokens) {
		body["max_completion_tokens"] = r.maxTokens
	} else {
		body["max_tokens"] = r.maxTokens
	}
	return body
}

type chatReply struct {
	Content          content `json:"content"`
	Refusal          string  `json:"refusal"`
	Reasoning        string  `json:"reasoning"`
	ReasoningContent string  `json:"reasoning_content"`
}

type chatChunk struct {
	Model string `json:"model"`
	// These two are of the Responses API.
	Output  json.RawMessage `json:"output"`
	Type    string          `json:"type"`
	Choices []struct {
		FinishReason string    `json:"finish_reason"`
		Error        errorBody `json:"error"`
		Message      chatReply `json:"message"`
		Delta        chatReply `json:"delta"`
	} `json:"choices"`
	Usage struct {
		Input        int `json:"prompt_tokens"`
		InputDetails struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		Output        int `json:"completion_tokens"`
		OutputDetails struct {
			Reasoning int `json:"reasoning_tokens"`
		} `json:"completion_tokens_details"`
	} `json:"usage"`
	// Timings are llama.cpp's.
	Timings struct {
		Cached int `json:"cache_n"`
	} `json:"timings"`
}

func decodeChat(data []byte) (c completion, err error) {
	chunks, streamed, err := values[chatChunk](data)
	if err != nil {
		return c, err
	}
	if first := chunks[0]; first.Choices == nil && (first.Output != nil || strings.HasPrefix(first.Type, "response.")) {
		return decodeResponses(data)
	}
	if streamed {
		c.ending = brokeOff
	}
	var text, refusal strings.Builder
	answered, counted := false, false
	for _, chunk := range chunks {
		if u := chunk.Usage; u.Output > 0 {
			c.Usage, counted = model.Usage{Input: u.Input, Cached: max(u.InputDetails.Cached, chunk.Timings.Cached), Output: u.Output}, u.OutputDetails.Reasoning > 0
		}
		c.Model = cmp.Or(chunk.Model, c.Model)
		for _, choice := range chunk.Choices[:min(len(chunk.Choices), 1)] {
			if said := choice.Error.said(); said != "" {
				return c, failedMidway(said)
			}
			for _, m := range []chatReply{choice.Message, choice.Delta} {
				text.WriteString(m.Content.text)
				refusal.WriteString(m.Refusal)
				c.thought = c.thought || m.Content.thought || m.Reasoning+m.ReasoningContent != ""
			}
			answered, c.ending = true, cmp.Or(choice.FinishReason, c.ending)
		}
	}
	c.Text, c.thought = text.String(), c.thought || counted && c.ending == "length"
	switch {
	case refusal.Len() > 0:
		return c, received.Refused(refusal.String())
	case !answered:
		return c, noAnswer("choices")
	}
	return c, nil
}

// content is a message's text, sent as a string, as null or as typed blocks.
type content struct {
	text    string
	thought bool
}

func (c *content) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.text) == nil {
		return nil
	}
	var blocks []struct{ Type, Text string }
	if err := json.Unmarshal(data, &blocks); err != nil {
		return err
	}
	var text strings.Builder
	for _, block := range blocks {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
		c.thought = c.thought || strings.HasSuffix(block.Type, "thinking")
	}
	c.text = text.String()
	return nil
}
