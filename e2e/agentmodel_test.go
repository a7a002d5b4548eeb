//go:build hosts

package e2e

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/toby/mirror-mcp/internal/scripted"
)

const (
	reflection = "The mirror has spoken."
	// ourRole is in every prompt of ours, and resultSign in every result.
	ourRole    = "You are a careful thinker"
	resultSign = "reflection_time_ms"
)

var toolArguments = object{"question": "Is my plan sound?"}

// agentModel is the model behind every agent, in each one's own API. It calls
// the tool when it has it, and answers our prompts with a reflection.
func agentModel(tool string) scripted.Responder {
	return func(w http.ResponseWriter, r scripted.Request) {
		text, call := "Done.", ""
		if strings.Contains(r.Text, ourRole) {
			text = reflection
		} else if tool != "" && strings.Contains(toJSON(r.JSON["tools"]), tool) && !strings.Contains(r.Text, "call_1") && !strings.Contains(r.Text, "functionResponse") {
			call = tool
		}
		var events []object
		switch path := r.URL.Path; {
		case strings.HasSuffix(path, "/messages"):
			events = messagesEvents(text, call)
		case strings.HasSuffix(path, "/responses"):
			events = responsesEvents(text, call)
		case strings.HasSuffix(path, ":streamGenerateContent"):
			events = []object{geminiEvent(text, call)}
		case strings.HasSuffix(path, ":generateContent"): // Gemini CLI asks which of its models to use.
			scripted.Sends(200, toJSON(geminiEvent(`{"complexity_reasoning":"easy","complexity_score":1}`, "")))(w, r)
			return
		case strings.HasSuffix(path, "/chat/completions") && r.JSON["stream"] == true:
			events = chatEvents(text, call)
		case strings.HasSuffix(path, "/chat/completions"):
			scripted.Chats(text)(w, r)
			return
		default:
			http.NotFound(w, r.Request)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events {
			if name, ok := event["type"]; ok {
				fmt.Fprintf(w, "event: %s\n", name)
			}
			fmt.Fprintf(w, "data: %s\n\n", toJSON(event))
		}
	}
}

func messagesEvents(text, call string) []object {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": text}, "end_turn"
	if call != "" {
		block = object{"type": "tool_use", "id": "call_1", "name": call, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": toJSON(toolArguments)}, "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{
			"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted-1", "content": []any{}, "usage": object{"input_tokens": 1, "output_tokens": 0},
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": object{"output_tokens": 7}},
		{"type": "message_stop"},
	}
}

func responsesEvents(text, call string) []object {
	item := object{"type": "message", "id": "msg_1", "role": "assistant", "content": []object{{"type": "output_text", "text": text}}}
	if call != "" {
		item = object{"type": "function_call", "call_id": "call_1", "namespace": call, "name": "reflect", "arguments": toJSON(toolArguments)}
	}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_1"}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "resp_1", "usage": object{"input_tokens": 1, "output_tokens": 7, "total_tokens": 8}}},
	}
}

func geminiEvent(text, call string) object {
	part := object{"text": text}
	if call != "" {
		part = object{"functionCall": object{"name": call, "args": toolArguments}}
	}
	return object{
		"candidates":    []object{{"finishReason": "STOP", "content": object{"role": "model", "parts": []object{part}}}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 7, "totalTokenCount": 8},
	}
}

func chatEvents(text, call string) []object {
	delta, reason := object{"role": "assistant", "content": text}, "stop"
	if call != "" {
		function := object{"name": call, "arguments": toJSON(toolArguments)}
		delta, reason = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": "call_1", "type": "function", "function": function}}}, "tool_calls"
	}
	chunk := func(choice object) object {
		return object{"id": "chat_1", "object": "chat.completion.chunk", "created": 1, "model": "scripted-1", "choices": []object{choice}}
	}
	return []object{chunk(object{"index": 0, "delta": delta}), chunk(object{"index": 0, "delta": object{}, "finish_reason": reason})}
}
