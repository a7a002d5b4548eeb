package program

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/source/received"
)

// openCode is OpenCode 1. A version that lacks --pure refuses to start, and so runs no tool.
var openCode = agent{
	clients:   []string{"opencode"},
	invoke:    invokeOpenCode,
	decode:    decodeOpenCode,
	elsewhere: openCodeElsewhere,
}

type openCodeConfig struct {
	Model    string
	Provider map[string]any
	MCP      map[string]any
	Agent    map[string]struct{ Model string }
}

// providers returns those that it defines, or takes a model from.
func (c openCodeConfig) providers() []string {
	names, models := slices.Collect(maps.Keys(c.Provider)), []string{c.Model}
	for _, agent := range c.Agent {
		models = append(models, agent.Model)
	}
	for _, m := range models {
		if name, _, ok := strings.Cut(m, "/"); ok {
			names = append(names, name)
		}
	}
	return names
}

// openCodeConfigs returns those that a fresh run reads.
func openCodeConfigs(environ proc.Environ) (configs []openCodeConfig) {
	paths := []string{environ.Get("OPENCODE_CONFIG")}
	for _, name := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
		paths = append(paths, home(environ, "XDG_CONFIG_HOME", ".config", "opencode", name), home(environ, "OPENCODE_CONFIG_DIR", ".opencode", name))
	}
	for _, path := range paths {
		configs = append(configs, readSettings[openCodeConfig](path))
	}
	return append(configs, parseSettings[openCodeConfig]([]byte(environ.Get("OPENCODE_CONFIG_CONTENT"))))
}

func invokeOpenCode(_ context.Context, l *launch) (invocation, error) {
	type object = map[string]any
	servers := object{}
	for _, config := range openCodeConfigs(l.environ) {
		for name := range config.MCP {
			servers[name] = object{"enabled": false}
		}
	}
	config := object{}
	maps.Copy(config, parseSettings[object]([]byte(l.environ.Get("OPENCODE_CONFIG_CONTENT"))))
	maps.Copy(config, object{
		"mcp": servers, "share": "disabled", "autoupdate": false,
		"agent": object{"mirror-mcp": object{"mode": "primary", "prompt": "{file:" + l.file("system.md", l.prompt.System) + "}", "permission": object{"*": "deny"}}},
	})
	content, err := json.Marshal(config)
	return invocation{
		// --pure leaves out plugins, which are its hooks. With a title, it asks no model for one.
		args:  l.args("opencode", "run", "--pure", "--format", "json", "--agent", "mirror-mcp", "--title", "mirror-mcp"),
		env:   []string{`OPENCODE_PERMISSION={"*":"deny"}`, "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_AUTO_SHARE=0", "OPENCODE_CONFIG_CONTENT=" + string(content)},
		stdin: l.prompt.Text(),
	}, err
}

type openCodeEvent struct {
	Type string
	Part struct {
		Text, Reason string
		Tokens       struct {
			Input, Output, Reasoning int
			Cache                    struct{ Read, Write int }
		}
	}
	Error struct {
		Name string
		Data struct{ Message string }
	}
}

func decodeOpenCode(l *launch, out output) (reply model.Reply, _ error) {
	ending := ""
	for _, event := range events[openCodeEvent](out.stdout) {
		switch t := event.Part.Tokens; event.Type {
		case "step_start":
			reply.Text, ending = "", ""
		case "text":
			reply.Text += event.Part.Text
		case "error":
			return reply, l.reported(cmp.Or(event.Error.Data.Message, event.Error.Name))
		case "step_finish":
			ending = cmp.Or(event.Part.Reason, "stop")
			reply.Add(model.Usage{Input: t.Input + t.Cache.Read + t.Cache.Write, Cached: t.Cache.Read, Output: t.Output + t.Reasoning})
		}
	}
	if ending == "" {
		return reply, errUnfinished
	}
	for _, config := range openCodeConfigs(l.environ) { // OpenCode does not say.
		reply.Model = cmp.Or(l.modelName(), config.Model, reply.Model)
	}
	return received.Ended(reply, ending)
}

func openCodeElsewhere(h Host) string {
	providers := map[string]bool{}
	for _, config := range openCodeConfigs(h.Environ) {
		for _, name := range config.providers() {
			providers[name] = true
		}
	}
	type state struct{ Recent []struct{ ProviderID string } }
	for _, recent := range readSettings[state](home(h.Environ, "XDG_STATE_HOME", ".local/state", "opencode", "model.json")).Recent {
		providers[recent.ProviderID] = true
	}
	if len(providers) > 1 {
		return "its configuration and recent models have several providers"
	}
	for _, path := range h.inProject("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc") {
		project := readSettings[openCodeConfig](path)
		if len(project.Provider) > 0 || slices.ContainsFunc(project.providers(), func(name string) bool { return !providers[name] }) {
			return path + " names a provider of its own"
		}
	}
	return ""
}
