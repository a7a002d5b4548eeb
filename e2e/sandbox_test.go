//go:build hosts

package e2e

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

const apiKey = "key-for-the-source"

// launchers stand on PATH under the programs' names, and point each at the model on loopback.
var launchers = map[string]string{
	"claude": `ANTHROPIC_BASE_URL={url} ANTHROPIC_API_KEY=dummy CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 ENABLE_TOOL_SEARCH=false exec {real} "$@"`,
	"codex": `[ "$1" != exec ] || set -- "$@" -c model_provider=mock ` +
		`-c 'model_providers.mock={name="mock",base_url="{url}/v1",env_key="MOCK_KEY",wire_api="responses"}'` + "\n" + `MOCK_KEY=dummy exec {real} "$@"`,
	"gemini":        `GEMINI_API_KEY=dummy GOOGLE_GEMINI_BASE_URL={url} exec {real} "$@"`,
	"opencode":      `OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1 exec {real} "$@"`,
	"copilot":       `COPILOT_OFFLINE=true COPILOT_PROVIDER_BASE_URL={url}/v1 COPILOT_PROVIDER_API_KEY=dummy COPILOT_MODEL=gpt-4.1 exec {real} "$@"`,
	"mcp-inspector": `exec {real} "$@"`,
	// This npx runs the binary under test. TestRelease covers the real one.
	"npx": `[ "$1" = mirror-mcp@latest ] && shift && OPENAI_BASE_URL={url} exec {binary} "$@"`,
}

var settingsFiles = map[string]string{
	".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`,
	".config/opencode/opencode.json": `{"model": "mock/m", "provider": {"mock": {"npm": "@ai-sdk/openai-compatible",
		"options": {"baseURL": "{url}/v1", "apiKey": "dummy"}, "models": {"m": {}}}}}`,
}

// A sandbox is a scratch home in which the agents know only a scripted model.
type sandbox struct {
	home, project, path string
	model               *scripted.Endpoint
}

func newSandbox(t *testing.T, respond scripted.Responder) *sandbox {
	for _, link := range must(net.Interfaces()) {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			t.Fatal("agents are run only where there is no network; use scripts/test-hosts")
		}
	}
	cache := os.Getenv("MIRROR_DEV_CACHE")
	s := &sandbox{home: t.TempDir(), project: t.TempDir(), model: testenv.Endpoint(t, respond)}
	s.path = strings.Join([]string{filepath.Join(s.home, "bin"), filepath.Join(cache, "node24/bin"), "/usr/bin", "/bin"}, ":")
	for name, launcher := range launchers {
		fill := strings.NewReplacer("{url}", s.model.URL, "{binary}", binary, "{real}", filepath.Join(cache, "hosts/node_modules/.bin", name))
		if err := os.Chmod(write(t, s.home, "bin/"+name, "#!/bin/sh\n"+fill.Replace(launcher)+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range settingsFiles {
		write(t, s.home, name, strings.ReplaceAll(content, "{url}", s.model.URL))
	}
	return s
}

// shell prepares a script, with none of this process's environment.
func (s *sandbox) shell(t *testing.T, script string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.WaitDelay = s.project, time.Second
	cmd.Env = []string{"HOME=" + s.home, "PATH=" + s.path, "OPENAI_API_KEY=" + apiKey, "LANG=C.UTF-8"}
	return cmd
}

// requestWith returns the last request to the model that holds text.
func (s *sandbox) requestWith(text string) (found scripted.Request) {
	for _, r := range s.model.Requests() {
		if strings.Contains(r.Text, text) {
			found = r
		}
	}
	return found
}
