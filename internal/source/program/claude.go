package program

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source/received"
	"github.com/toby/mirror-mcp/internal/text"
)

// claudeCode is Anthropic's Claude Code.
var claudeCode = agent{
	clients: []string{"claude-code"},
	invoke: func(_ context.Context, l *launch) (invocation, error) {
		return invocation{
			args: l.args("claude", "-p", "--output-format", "json",
				"--tools", "", "--strict-mcp-config", "--safe-mode", "--no-session-persistence", // --safe-mode turns hooks off.
				"--system-prompt-file", l.file("system.md", l.prompt.System)),
			env:   []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"}, // Or @file would send the file.
			stdin: l.prompt.Text(),
		}, nil
	},
	decode:    decodeClaude,
	elsewhere: claudeElsewhere,
	advice: func(said string) string {
		if !strings.Contains(said, "/login") {
			return ""
		}
		return "sign in to claude; if you are, its -p has run as --bare, which ignores a plan's sign-in: give this server ANTHROPIC_API_KEY, or another --model"
	},
}

type claudeResult struct {
	Type, Subtype string
	Result        *string
	IsError       bool   `json:"is_error"`
	StopReason    string `json:"stop_reason"`
	ModelUsage    map[string]struct{ InputTokens, CacheReadInputTokens, CacheCreationInputTokens, OutputTokens int }
}

func decodeClaude(l *launch, out output) (model.Reply, error) {
	// With the user's verbose setting on, the result is one of a list.
	for _, result := range slices.Backward(events[claudeResult](out.stdout)) {
		if result.Result == nil && result.Type != "result" {
			continue
		}
		reply := model.Reply{Text: *cmp.Or(result.Result, new(""))}
		// Then the result is the program's text, not the model's.
		if result.StopReason != "refusal" && (result.IsError || strings.HasPrefix(result.Subtype, "error")) {
			return reply, l.reported(cmp.Or(reply.Text, result.Subtype))
		}
		most := -1
		for name, u := range result.ModelUsage {
			reply.Add(model.Usage{Input: u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens, Cached: u.CacheReadInputTokens, Output: u.OutputTokens})
			if u.OutputTokens > most { // A small model may have done chores.
				reply.Model, most = name, u.OutputTokens
			}
		}
		return received.Ended(reply, result.StopReason)
	}
	return model.Reply{}, errUnfinished
}

var claudeEndpoint = text.Pattern(`^(?:ANTHROPIC_\w*(?:URL|KEY|TOKEN|PROJECT_ID|RESOURCE)|CLAUDE_CODE_USE_\w+|AWS_PROFILE)$`)

// claudeElsewhere looks for a project's own endpoint. The host hands us its variables,
// but in a fresh run the user's settings would override them.
func claudeElsewhere(h Host) string {
	type settings struct {
		Env          map[string]string
		APIKeyHelper string
	}
	path := home(h.Environ, "CLAUDE_CONFIG_DIR", ".claude", "settings.json")
	for name, saved := range readSettings[settings](path).Env {
		if inUse := h.Environ.Get(name); claudeEndpoint().MatchString(name) && inUse != "" && inUse != strings.TrimSpace(saved) {
			return "the host has another " + name + " than " + path
		}
	}
	for _, path := range h.inProject(".claude/settings.json", ".claude/settings.local.json") {
		project := readSettings[settings](path)
		if project.APIKeyHelper != "" {
			return path + " has an apiKeyHelper of its own"
		}
		for name, value := range project.Env {
			if claudeEndpoint().MatchString(name) && h.Environ.Get(name) == "" && value != "" {
				return path + " sets " + name + ", which this server was not given"
			}
		}
	}
	return ""
}
