//go:build hosts

package e2e

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/toby/mirror-mcp/internal/testenv"
)

// setUps returns a host's set-ups in docs/hosts.md, by the comments that head them.
func setUps(t *testing.T, host string) map[string]string {
	_, section, _ := strings.Cut(read(testenv.Root(), "docs/hosts.md"), "\n## "+host+"\n")
	block := strings.Split(section, "```")[1]
	found := map[string]string{}
	for _, setUp := range regexp.MustCompile(`\n(?:#|//) `).Split(block, -1)[1:] {
		name, text, _ := strings.Cut(setUp, "\n")
		if strings.HasPrefix(block, "json") {
			text = "cat > opencode.json <<'END'\n" + text + "\nEND"
		}
		found[name] = text
	}
	if len(found) < 2 {
		t.Fatalf("found only %v", found)
	}
	return found
}

const bySampling = "The defaults: your own model, by sampling (recommended)"

func TestHosts(t *testing.T) {
	for _, host := range []struct{ name, tool, run string }{
		{"Claude Code", "mcp__mirror__reflect", "claude -p hi --allowedTools mcp__mirror"},
		{"Codex", "mcp__mirror", "codex exec -m mock --skip-git-repo-check -c mcp_servers.mirror.required=true hi"},
		{"Gemini CLI", "mcp_mirror_reflect", "GEMINI_CLI_TRUST_WORKSPACE=true gemini -m gemini-2.5-flash -p hi"},
		{"OpenCode", "mirror_reflect", "opencode run hi"},
		{"Copilot CLI", "mirror-reflect", "copilot -p hi --allow-all-tools"},
	} {
		for name, setUp := range setUps(t, host.name) {
			if name == bySampling {
				continue // It takes a terminal.
			}
			t.Run(host.name+"/"+name, func(t *testing.T) {
				s := newSandbox(t, agentModel(host.tool))
				said := output(t, s.shell(t, setUp+"\n"+host.run))
				want := []string{reflection}
				if strings.HasSuffix(name, "a worksheet") {
					want = []string{"Guided worksheet", "Is my plan sound?"}
					if own := regexp.MustCompile(`^(claude|codex|gemini)`).FindString(setUp); own != "" {
						want = append(want, "with --model cli/"+own+`\"`)
					}
				}
				result := s.requestWith(resultSign).Text
				if result == "" {
					t.Fatalf("no result reached the host's model, in %d requests; the host said: %s", len(s.model.Requests()), said)
				}
				testenv.Contains(t, result[max(strings.Index(result, resultSign)-2500, 0):], want...)
				if strings.HasPrefix(name, "An API") {
					testenv.Equal(t, "key", s.requestWith(ourRole).Header.Get("Authorization"), "Bearer "+apiKey)
				}
			})
		}
	}
}

func TestCopilotSamplesOnceApproved(t *testing.T) {
	s := newSandbox(t, agentModel("mirror-reflect"))
	tmux := func(args ...string) string {
		return output(t, s.shell(t, `exec "$@"`, append([]string{testenv.Program(t, "tmux"), "-S", s.home + "/tmux"}, args...)...))
	}
	output(t, s.shell(t, setUps(t, "Copilot CLI")[bySampling]))
	tmux("new-session", "-d", "-x", "160", "-y", "50", "copilot -i hi")
	defer tmux("kill-server")

	approved := false
	for limit := time.Now().Add(2 * time.Minute); s.requestWith(resultSign).Text == ""; time.Sleep(time.Second) {
		screen := tmux("capture-pane", "-p")
		if time.Now().After(limit) {
			t.Fatalf("no result reached the model:\n%s", screen)
		}
		if strings.Contains(screen, "❯ 1. Yes") { // First the folder, then sampling.
			approved = approved || strings.Contains(screen, "Approve inference request")
			tmux("send-keys", "Enter")
		}
	}
	testenv.Equal(t, "asked for approval", approved, true)
	testenv.Contains(t, s.requestWith(resultSign).Text, reflection, `\"source\":\"host\"`)
}

func TestInspector(t *testing.T) {
	s := newSandbox(t, agentModel(""))
	report := output(t, s.shell(t, `mcp-inspector --cli "$1" --method tools/list --strict 2>&1`, binary))
	testenv.Contains(t, report, `"reflect"`)
	testenv.Lacks(t, strings.ToLower(report), "warning", "error")
	testenv.Contains(t, output(t, s.shell(t, `mcp-inspector --cli "$1" --method tools/call --tool-name reflect --tool-arg question=hi`, binary)), "Guided worksheet")
}
