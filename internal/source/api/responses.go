package api

import (
	"cmp"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source/received"
)

// This file is OpenAI's Responses API, for the models that only it serves.

// leastOutputTokens is the smallest budget that it takes.
const leastOutputTokens = 16

func encodeResponses(r request) any {
	body, content := openAIBody(r, "input_text")
	body["input"] = chatMessages("", content)
	body["max_output_tokens"] = max(r.maxTokens, leastOutputTokens)
	body["store"] = false // Unlike Chat Completions, it keeps what it is sent unless told not to.
	if r.System != "" {
		body["instructions"] = r.System
	}
	return body
}

type response struct {
	Model, Status string
	Incomplete    struct{ Reason string } `json:"incomplete_details"`
	Output        []responseItem
	Usage         struct {
		Input        int `json:"input_tokens"`
		InputDetails struct {
			Cached int `json:"cached_tokens"`
		} `json:"input_tokens_details"`
		Output int `json:"output_tokens"`
	}
}

type responseItem struct {
	Type, Phase string
	Content     []struct{ Type, Text, Refusal string }
}

// readResponse returns the response that a body holds, or that a stream comes to.
func readResponse(data []byte) (response, error) {
	events, streamed, err := values[struct {
		response
		Type, Message string
		Item          responseItem
		Response      struct {
			response
			Error errorBody
		}
	}](data)
	if !streamed || err != nil {
		return events[0].response, err
	}
	r, items := response{Status: brokeOff}, []responseItem{}
	for _, event := range events {
		switch event.Type {
		case "response.output_item.done":
			items = append(items, event.Item)
		case "response.completed", "response.incomplete":
			r = event.Response.response
		case "response.failed", "error":
			return r, failedMidway(cmp.Or(event.Message, event.Response.Error.said()))
		}
	}
	if len(r.Output) == 0 {
		r.Output = items
	}
	return r, nil
}

func decodeResponses(data []byte) (completion, error) {
	body, err := readResponse(data)
	if err != nil {
		return completion{}, err
	}
	c := completion{ending: cmp.Or(body.Incomplete.Reason, body.Status)}
	var text strings.Builder
	for _, item := range body.Output {
		c.thought = c.thought || item.Type == "reasoning" && body.Status != "completed"
		for _, part := range item.Content {
			if part.Type == "refusal" {
				return c, received.Refused(part.Refusal)
			}
			if part.Type == "output_text" && item.Phase != "commentary" {
				text.WriteString(part.Text)
			}
		}
	}
	c.Reply = model.Reply{Text: text.String(), Model: body.Model, Usage: model.Usage{Input: body.Usage.Input, Cached: body.Usage.InputDetails.Cached, Output: body.Usage.Output}}
	return c, nil
}
