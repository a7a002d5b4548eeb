package program

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/text"
)

// geminiCLI is Google's Gemini CLI.
var geminiCLI = agent{
	clients:   []string{"gemini-cli-mcp-client"},
	invoke:    invokeGemini,
	decode:    decodeGemini,
	elsewhere: geminiElsewhere,
	advice: func(said string) string {
		if !strings.Contains(said, "_API_KEY") {
			return ""
		}
		return "Gemini CLI keeps keys from its servers: save yours in ~/.gemini/.env, or add the server with -e 'GEMINI_API_KEY=$GEMINI_API_KEY'"
	},
}

const (
	denyEveryTool = `[[rule]]
toolName = "*"
decision = "deny"
priority = 999
`
	geminiSettings = `{"hooksConfig": {"enabled": false}, "skills": {"enabled": false}, "context": {"includeDirectoryTree": false}}`
)

func invokeGemini(_ context.Context, l *launch) (invocation, error) {
	// No setting keeps it from sending the file of each @path, or from respacing the text around an @.
	system, text := l.prompt.System, l.prompt.Text()
	for i, piece := range text {
		if text[i] = strings.ReplaceAll(piece, "@", `\@`); text[i] != piece {
			system = l.prompt.System + "\n\nIn the message, \\@ stands for a plain @ sign."
		}
	}
	l.file(workFolder+"/.gemini/settings.json", geminiSettings)
	// It takes its address and key from the nearest .env, which might else be anyone's in /tmp.
	saved, err := os.ReadFile(home(l.environ, "GEMINI_CLI_HOME", "", ".gemini", ".env"))
	if err != nil {
		saved, _ = os.ReadFile(home(l.environ, "GEMINI_CLI_HOME", "", ".env"))
	}
	l.file(workFolder+"/.gemini/.env", string(saved))
	return invocation{
		args: l.args("gemini", "--output-format", "json", "-e", "none",
			"--allowed-mcp-server-names", "none", "--policy", l.file("policy.toml", denyEveryTool), "-p", ""),
		// The workspace to be trusted is our own folder.
		env:   []string{"GEMINI_SYSTEM_MD=" + l.file("system.md", system), "GEMINI_CLI_TRUST_WORKSPACE=true"},
		stdin: text,
	}, nil
}

type geminiResult struct {
	Response *string
	Warnings []string
	Error    struct{ Message string }
	Stats    struct {
		Models map[string]struct {
			Tokens struct{ Prompt, Cached, Candidates, Thoughts int }
			Roles  map[string]any
		}
	}
}

func decodeGemini(l *launch, out output) (model.Reply, error) {
	for _, result := range slices.Concat(events[geminiResult](out.stdout), events[geminiResult](out.stderr)) {
		if result.Error.Message != "" {
			return model.Reply{}, l.reported(result.Error.Message)
		}
		if result.Response == nil {
			continue
		}
		reply := model.Reply{Text: *result.Response}
		if slices.ContainsFunc(l.prompt.Text(), func(piece string) bool { return strings.Contains(piece, "@") }) {
			reply.Text = strings.ReplaceAll(reply.Text, `\@`, "@")
		}
		if len(result.Warnings) > 0 { // It warns when it has stopped the model, as for a loop.
			reply.Truncated, reply.Cut = true, "gemini warned: "+text.OneLine(strings.Join(result.Warnings, "; "), 300)
		}
		for name, stats := range result.Stats.Models {
			t := stats.Tokens
			reply.Add(model.Usage{Input: t.Prompt, Cached: t.Cached, Output: t.Candidates + t.Thoughts})
			if stats.Roles["main"] != nil { // Another model may have chosen this one.
				reply.Model = name
			}
		}
		return reply, nil
	}
	return model.Reply{}, errUnfinished
}

var geminiKeyLine = text.Pattern(`(?m)^\s*(?:export\s+)?(GEMINI_API_KEY|GOOGLE_API_KEY|GOOGLE_APPLICATION_CREDENTIALS|GOOGLE_\w+_BASE_URL)\s*=`)

// geminiElsewhere looks for a project's own account. Its address reaches us as a variable, but its key does not.
func geminiElsewhere(h Host) string {
	type settings struct {
		Security struct{ Auth struct{ SelectedType string } }
	}
	saved := readSettings[settings](home(h.Environ, "GEMINI_CLI_HOME", "", ".gemini", "settings.json")).Security.Auth.SelectedType
	for _, path := range h.inProject(".gemini/settings.json") {
		if own := readSettings[settings](path).Security.Auth.SelectedType; own != "" && own != saved {
			return path + " signs in another way"
		}
	}
	for _, path := range h.inProject(".gemini/.env", ".env") {
		data, _ := os.ReadFile(path)
		for _, m := range geminiKeyLine().FindAllSubmatch(data, -1) {
			if name := string(m[1]); h.Environ.Get(name) == "" && (saved != "oauth-personal" || strings.HasSuffix(name, "URL")) {
				return path + " sets " + name + ", which this server was not given"
			}
		}
	}
	return ""
}
