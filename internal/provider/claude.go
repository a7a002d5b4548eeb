package provider

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"github.com/toby/mirror-mcp/internal/model"
)

// claudeCode is Anthropic's Claude Code.
var claudeCode = agent{
	files: func(p model.Prompt, _ string) map[string]string {
		return map[string]string{"system.md": p.System}
	},
	invoke: func(p model.Prompt, modelName, folder string) invocation {
		return invocation{
			args: withModel(modelName, "claude", "-p", "--output-format", "json",
				"--tools", "", "--strict-mcp-config", "--safe-mode", "--no-session-persistence",
				"--system-prompt-file", filepath.Join(folder, "system.md")),
			env:   []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"}, // Or @file would send the file.
			stdin: asMessage(p.Text),
		}
	},
	decode: decodeClaude,
}

type claudeResult struct {
	Result     string
	Subtype    string
	IsError    bool   `json:"is_error"`
	StopReason string `json:"stop_reason"`
	ModelUsage map[string]struct{ OutputTokens int }
}

func decodeClaude(stdout []byte) (model.Reply, error) {
	var out claudeResult
	// With the user's verbose setting on, the result is the last of a list.
	if events := []json.RawMessage{}; json.Unmarshal(stdout, &events) == nil && len(events) > 0 {
		stdout = events[len(events)-1]
	}
	if err := json.Unmarshal(stdout, &out); err != nil {
		return model.Reply{}, err
	}
	if out.StopReason == "refusal" {
		return model.Reply{}, refusal(out.StopReason)
	}
	if out.IsError { // Then the result is the program's text, not the model's.
		return model.Reply{}, agentFailure("claude", cmp.Or(out.Result, out.Subtype))
	}
	tokens := map[string]int{}
	for name, usage := range out.ModelUsage {
		tokens[name] = usage.OutputTokens
	}
	name := busiest(tokens)
	return model.Reply{Text: out.Result, Model: name, Tokens: tokens[name], Truncated: out.StopReason == "max_tokens"}, nil
}
