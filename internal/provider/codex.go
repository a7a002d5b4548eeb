package provider

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/toby/mirror-mcp/internal/model"
)

// codex is OpenAI's Codex CLI.
var codex = agent{
	files: func(p model.Prompt, _ string) map[string]string {
		return map[string]string{"system.md": p.System}
	},
	invoke: func(p model.Prompt, modelName, folder string) invocation {
		args := []string{
			"codex", "exec", "--json", "--ignore-user-config", "--ephemeral", "--skip-git-repo-check", "-s", "read-only",
			"-c", "web_search=disabled", "-c", "tools.experimental_request_user_input.enabled=false", "-c", "agents.enabled=false",
		}
		for _, feature := range codexFeatures {
			args = append(args, "--disable", feature)
		}
		return invocation{args: append(withModel(modelName, args...), "-"), stdin: asMessage(p.Text)}
	},
	decode: decodeCodex,
}

// codexFeatures are those that give the model a tool.
var codexFeatures = []string{
	"shell_tool", "unified_exec", "view_image", "goals", "multi_agent",
	"apps", "plugins", "sleep_tool", "image_generation", "tool_suggest",
}

func decodeCodex(stdout []byte) (model.Reply, error) {
	var reply model.Reply
	for line := range bytes.Lines(stdout) {
		var event struct {
			Type  string
			Item  struct{ Type, Text string }
			Error struct{ Message string }
			Usage struct {
				OutputTokens int `json:"output_tokens"`
			}
		}
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		switch {
		case event.Type == "item.completed" && event.Item.Type == "agent_message":
			reply.Text = event.Item.Text
		case event.Type == "turn.failed":
			return model.Reply{}, agentFailure("codex", event.Error.Message)
		case event.Type == "turn.completed":
			reply.Tokens = event.Usage.OutputTokens
			return reply, nil
		}
	}
	return model.Reply{}, errors.New("the turn did not complete")
}
