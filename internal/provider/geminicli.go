package provider

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
)

const denyEveryTool = `[[rule]]
toolName = "*"
decision = "deny"
priority = 999
`

// geminiCLI is Google's Gemini CLI.
var geminiCLI = agent{
	files: func(p model.Prompt, _ string) map[string]string {
		return map[string]string{"system.md": p.System, "policy.toml": denyEveryTool}
	},
	invoke: func(p model.Prompt, modelName, folder string) invocation {
		return invocation{
			args: withModel(modelName, "gemini", "--output-format", "json", "-e", "none",
				"--allowed-mcp-server-names", "none", "--policy", filepath.Join(folder, "policy.toml"), "-p", ""),
			// The workspace to be trusted is our own empty folder.
			env:   []string{"GEMINI_SYSTEM_MD=" + filepath.Join(folder, "system.md"), "GEMINI_CLI_TRUST_WORKSPACE=true"},
			stdin: strings.ReplaceAll(asMessage(p.Text), "@", `\@`), // Or @file would send the file.
		}
	},
	decode: decodeGeminiCLI,
}

func decodeGeminiCLI(stdout []byte) (model.Reply, error) {
	var out struct {
		Response string
		Error    struct{ Message string }
		Stats    struct {
			Models map[string]struct {
				Tokens struct{ Candidates, Thoughts int }
			}
		}
	}
	if err := json.Unmarshal(stdout, &out); err != nil {
		return model.Reply{}, err
	}
	if out.Error.Message != "" {
		return model.Reply{}, agentFailure("gemini", out.Error.Message)
	}
	tokens := map[string]int{}
	for name, stats := range out.Stats.Models {
		tokens[name] = stats.Tokens.Candidates + stats.Tokens.Thoughts
	}
	name := busiest(tokens)
	return model.Reply{Text: out.Response, Model: name, Tokens: tokens[name]}, nil
}
