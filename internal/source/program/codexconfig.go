package program

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/text"
)

// codexConfig is what we need of Codex's config.toml.
type codexConfig struct {
	Model            string              `toml:"model"`
	Provider         string              `toml:"model_provider"`
	BaseURL          string              `toml:"openai_base_url"`
	LocalProvider    string              `toml:"oss_provider"`
	ModelCatalogJSON string              `toml:"model_catalog_json"`
	Providers        map[string]struct{} `toml:"model_providers"`
	Profiles         map[string]struct{} `toml:"profiles"`
	MCPServers       map[string]struct{} `toml:"mcp_servers"`
	Features         map[string]any      `toml:"features"`

	home, userHome string
}

// Codex keeps CODEX_HOME from its servers, but puts a folder of it on their PATH.
var codexHomeInPath = text.Pattern(`^(.+)[/\\]tmp[/\\]arg0[^/\\]*[/\\]codex-arg0[^/\\]*$`)

const codexSystemFolder = "/etc/codex"

func readCodexConfig(environ proc.Environ) (codexConfig, error) {
	c := codexConfig{home: home(environ, "CODEX_HOME", ".codex"), userHome: environ.Get("HOME", "USERPROFILE")}
	for _, folder := range filepath.SplitList(environ.Get("PATH", "Path")) {
		if m := codexHomeInPath().FindStringSubmatch(folder); m != nil && environ.Get("CODEX_HOME") == "" {
			c.home = m[1]
			break
		}
	}
	for _, folder := range []string{codexSystemFolder, c.home} {
		path := filepath.Join(folder, "config.toml")
		if _, err := toml.DecodeFile(path, &c); err != nil && folder != "" && !errors.Is(err, fs.ErrNotExist) {
			return c, failure.New("Codex's configuration cannot be read", "fix %s, which codex must read too", path) // The error may quote a key.
		}
	}
	return c, nil
}

func (c codexConfig) environ() []string {
	if c.home == "" || c.home == filepath.Join(c.userHome, ".codex") {
		return nil
	}
	return []string{"CODEX_HOME=" + c.home}
}

// skills returns the files of the user's skills.
func (c codexConfig) skills() (paths []string) {
	const maxDepth = 6
	for _, folder := range []string{codexSystemFolder, c.home, filepath.Join(c.userHome, ".agents")} {
		for depth := 1; depth <= maxDepth && filepath.IsAbs(folder); depth++ {
			names, _ := fs.Glob(os.DirFS(folder), "skills/"+strings.Repeat("*/", depth)+"SKILL.md")
			for _, name := range names {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	return paths
}

var openAIModel = text.Pattern(`^(?:gpt-(?:\d|daybreak)|o\d|codex-)`)

func codexElsewhere(h Host) string {
	c, err := readCodexConfig(h.Environ)
	if err != nil {
		return "its config.toml cannot be read"
	}
	profiles, _ := fs.Glob(os.DirFS(cmp.Or(c.home, codexSystemFolder)), "*.config.toml")
	delete(c.Providers, cmp.Or(c.Provider, "openai"))
	ownEndpoint := cmp.Or(c.Provider, "openai") != "openai" || c.BaseURL != ""
	switch {
	case len(profiles)+len(c.Profiles) > 0:
		return "its configuration has profiles"
	case len(c.Providers) > 0 || c.LocalProvider != "" && c.LocalProvider != c.Provider:
		return "its configuration has several model providers"
	case h.Model == "", h.Model == c.Model, ownEndpoint && c.Model == "":
	case !openAIModel().MatchString(h.Model) || ownEndpoint && !openAIModel().MatchString(c.Model):
		return "the host's model, " + text.OneLine(h.Model, 100) + ", is not one that its saved provider is known to serve"
	}
	for _, path := range h.inProject(".codex/config.toml") {
		var project codexConfig
		if _, err := toml.DecodeFile(path, &project); err == nil && project.Provider+project.BaseURL != "" && filepath.Dir(path) != c.home {
			return path + " names a provider of its own"
		}
	}
	return ""
}
