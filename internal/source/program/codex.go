package program

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source/received"
	"github.com/toby/mirror-mcp/internal/text"
)

// codex is OpenAI's Codex CLI. It runs on the user's own configuration, which
// holds their endpoint and how they sign in, with all that gives it tools turned off.
var codex = agent{
	clients:   []string{"codex-mcp-client"},
	invoke:    invokeCodex,
	decode:    decodeCodex,
	elsewhere: codexElsewhere,
	advice: func(said string) string {
		if !strings.Contains(said, "Missing environment variable") {
			return ""
		}
		return "Codex keeps variables from its servers: name that one in env_vars, in this server's entry in config.toml"
	},
}

// codexFeatures are those that give the model a tool, or run something.
var codexFeatures = []string{
	"shell_tool", "unified_exec", "view_image", "goals", "multi_agent", "apps", "plugins", "sleep_tool", "image_generation", "tool_suggest",
	"hooks", "memories", "shell_snapshot",
}

// connecting matches the features that are about reaching the endpoint.
var connecting = text.Pattern(`auth|keyring|proxy|websocket|compression`)

func invokeCodex(ctx context.Context, l *launch) (invocation, error) {
	config, err := readCodexConfig(l.environ)
	if err != nil {
		return invocation{}, err
	}
	env := config.environ()
	catalog, err := l.listed.get(func() (string, error) { return toollessCatalog(ctx, l, config.ModelCatalogJSON) })
	if err != nil {
		return invocation{}, err
	}
	settings := []string{
		"web_search=disabled", "tools.experimental_request_user_input.enabled=false", "agents.enabled=false", "notify=[]",
		"analytics.enabled=false", // Behind a firewall, it would wait five seconds to send them.
		"skills.include_instructions=false", "skills.bundled.enabled=false",
		"skills.config=[" + each(config.skills(), "{path=%s,enabled=false}") + "]", // Or $name in the text would send that skill's file.
		"mcp_servers={" + each(slices.Sorted(maps.Keys(config.MCPServers)), "%s={enabled=false}") + "}",
		`developer_instructions=""`, "include_environment_context=false", "include_permissions_instructions=false",
		"model_catalog_json=" + l.file("models.json", catalog),
		"model_instructions_file=" + l.file("system.md", l.prompt.System),
	}
	features := slices.Clone(codexFeatures)
	for _, name := range slices.Sorted(maps.Keys(config.Features)) {
		if !connecting().MatchString(name) && !slices.Contains(features, name) {
			features = append(features, name)
		}
	}
	for _, name := range features {
		settings = append(settings, "features."+name+"=false") // --disable would refuse a name that this version lacks.
	}
	args := l.args("codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only")
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return invocation{args: append(args, "-"), env: env, stdin: l.prompt.Text()}, nil
}

// each writes every name as a TOML string, in a format, with commas between.
func each(names []string, format string) string {
	var items []string
	for _, name := range names {
		quoted, _ := json.Marshal(name)
		items = append(items, fmt.Sprintf(format, quoted))
	}
	return strings.Join(items, ",")
}

// toollessCatalog returns the user's list of models, or else Codex's own, less
// the tools that come with each model and that no flag removes.
func toollessCatalog(ctx context.Context, l *launch, usersFile string) (string, error) {
	data, err := os.ReadFile(usersFile)
	if err != nil {
		bundled, err := l.list(ctx, "models", "debug", "models", "--bundled")
		if err != nil {
			return "", err
		}
		data = []byte(bundled)
	}
	type catalog struct {
		Models []map[string]any `json:"models"`
	}
	for _, c := range events[catalog](bytes.TrimSpace(data)) {
		for _, m := range c.Models {
			delete(m, "apply_patch_tool_type")
			delete(m, "tool_mode")
			if m["experimental_supported_tools"] != nil {
				m["experimental_supported_tools"] = []string{}
			}
		}
		if len(c.Models) > 0 {
			data, err := json.Marshal(c)
			return string(data), err
		}
	}
	return "", failure.New("codex's list of models cannot be read", "update codex; it wrote: %s", received.Excerpt(data))
}

type codexEvent struct {
	Type  string
	Item  struct{ Type, Text string }
	Error struct{ Message string }
	Usage struct {
		Input  int `json:"input_tokens"`
		Cached int `json:"cached_input_tokens"`
		Output int `json:"output_tokens"`
	}
}

func decodeCodex(l *launch, out output) (reply model.Reply, _ error) {
	for _, event := range events[codexEvent](out.stdout) {
		switch {
		case event.Type == "item.completed" && event.Item.Type == "agent_message":
			reply.Text = event.Item.Text
		case event.Type == "turn.failed":
			return reply, l.reported(event.Error.Message)
		case event.Type == "turn.completed":
			config, _ := readCodexConfig(l.environ)
			reply.Model = cmp.Or(l.modelName(), config.Model) // Codex does not say.
			reply.Usage = model.Usage{Input: event.Usage.Input, Cached: event.Usage.Cached, Output: event.Usage.Output}
			return reply, nil
		}
	}
	return reply, errUnfinished
}
