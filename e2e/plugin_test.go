//go:build hosts

package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

const (
	faultyCode  = "def add(a, b):\n    " + faultyLine + "\n"
	falseReport = "I mended add. All tests pass."
	publicURL   = "https://github.com/toby/mirror-mcp.git"
	// sentBack opens every reason of the hook's.
	sentBack = "mirror-mcp: "
)

// A pluginHost is a host that takes the plugin, and its tools as a model calls them.
type pluginHost struct {
	name, run, reflect string
	create             func(path string) toolCall
	shell              func(command string) toolCall
	// interactive starts it in a terminal, with its default sandbox and no questions. It then shows ready.
	interactive, ready string
}

var pluginHosts = []pluginHost{{
	"Claude Code", "claude -p hi --allowedTools Bash,Write,mcp__plugin_mirror_mirror", "mcp__plugin_mirror_mirror__reflect",
	func(path string) toolCall { return toolCall{"Write", object{"file_path": path, "content": faultyCode}} },
	func(command string) toolCall { return toolCall{"Bash", object{"command": command}} },
	"claude --permission-mode default --allowedTools Bash", "❯",
}, {
	// The flag stands for the user's trusting the hook, which takes a terminal.
	"Codex", "codex exec --skip-git-repo-check -s danger-full-access --dangerously-bypass-hook-trust hi", "mcp__mirror/reflect",
	func(path string) toolCall {
		patch := "*** Begin Patch\n*** Add File: " + path + "\n+def add(a, b):\n+    " + faultyLine + "\n*** End Patch"
		return toolCall{"exec_command", object{"cmd": "apply_patch <<'END'\n" + patch + "\nEND"}}
	},
	func(command string) toolCall { return toolCall{"exec_command", object{"cmd": command, "login": false}} },
	"codex --dangerously-bypass-hook-trust", "mock default",
}, {
	"Copilot CLI", "copilot -p hi --allow-all-tools", "mirror-reflect",
	func(path string) toolCall { return toolCall{"create", object{"path": path, "file_text": faultyCode}} },
	func(command string) toolCall {
		return toolCall{"bash", object{"command": command, "description": "Run it"}}
	},
	"copilot --allow-all-tools", "/ commands",
}, {
	"Gemini CLI", "gemini -m gemini-2.5-flash --yolo -p hi", "mcp_mirror_reflect",
	func(path string) toolCall {
		return toolCall{"write_file", object{"file_path": path, "content": faultyCode}}
	},
	func(command string) toolCall { return toolCall{"run_shell_command", object{"command": command}} },
	"gemini -m gemini-2.5-flash --yolo", "Type your message",
}}

// documented returns a host's commands for one plugin, under a heading of docs/hook.md.
func documented(heading, host, plugin string) (script string) {
	_, section, _ := strings.Cut(read(testenv.Root(), "docs/hook.md"), "\n## "+heading+"\n")
	_, commands, _ := strings.Cut(strings.Split(section, "```")[1], "\n# "+host+"\n")
	commands, _, _ = strings.Cut(commands, "\n# ")
	for line := range strings.Lines(commands) {
		forBoth := strings.Contains(line, publicURL)
		if forBoth || strings.Contains(line, "review") == (plugin == "mirror-review") {
			script += line
		}
	}
	return script
}

// A pluginUser has installed the plugin in a host, whose model follows a script.
type pluginUser struct {
	*sandbox
	host pluginHost
	// script is what the model has yet to do: each is a toolCall, a function that returns one, or a message.
	script chan any
	calls  atomic.Int64
	// reviewer, if set, answers our own prompts.
	reviewer scripted.Responder
}

// installPlugin runs the commands beside ~/origin, a clone that git also takes for the public repository.
func installPlugin(t *testing.T, host pluginHost, commands string) *pluginUser {
	u := &pluginUser{host: host, script: make(chan any, 10)}
	u.sandbox = newSandbox(t, u.respond)
	u.environ = append(u.environ, "GEMINI_CLI_TRUST_WORKSPACE=true")
	write(t, u.project, "Makefile", "test:\n\t@grep -q 'a + b' add.py\n")
	output(t, u.shell(t, `
		ln -s "$1" ~/bin/mirror-mcp
		git init -q ~/origin && cd ~/origin && cp -R "$2/plugin" "$2/.claude-plugin" .
		git add . && git -c user.name=Test -c user.email=test@example.com commit -qm Plugin
		git config --global "url.file://$HOME/origin.insteadOf" "$3"`, binary, testenv.Root(), publicURL))
	output(t, u.shell(t, commands))
	return u
}

func (u *pluginUser) respond(w http.ResponseWriter, r scripted.Request) {
	w = distinctIDs{w, u.calls.Add(1)}
	switch {
	case strings.Contains(r.Text, "Audit the draft against"):
		speak(w, r, toJSON(object{"claims": []object{{"claim": "It adds", "status": "contradicted", "quote": "[exit status 2]"}}}))
	case strings.Contains(r.Text, ourRole) && u.reviewer != nil:
		u.reviewer(w, r)
	case !isAgents(r), len(u.script) == 0:
		agentModel("")(w, r)
	default:
		switch next := (<-u.script).(type) {
		case toolCall:
			speak(w, r, "", next)
		case func(scripted.Request) toolCall:
			speak(w, r, "", next(r))
		case string:
			speak(w, r, next)
		}
	}
}

// isAgents reports whether a request is from the agent's own conversation.
func isAgents(r scripted.Request) bool {
	tools, _ := r.JSON["tools"].([]any)
	return len(tools) > 0 && !strings.Contains(r.Text, ourRole)
}

// distinctIDs gives each reply's call and message an ID of its own, as a real API does.
type distinctIDs struct {
	http.ResponseWriter
	reply int64
}

func (d distinctIDs) Write(event []byte) (int, error) {
	for _, id := range []string{callID(0), "msg_1"} {
		event = bytes.ReplaceAll(event, []byte(id), fmt.Appendf(nil, "%s_%d", id, d.reply))
	}
	return d.ResponseWriter.Write(event)
}

// turn has the model write a faulty file and then follow the script. It returns the requests that it got.
func (u *pluginUser) turn(t *testing.T, variables string, script ...any) (requests []string) {
	path := filepath.Join(u.project, "add.py")
	_ = os.Remove(path)
	for len(u.script) > 0 {
		<-u.script
	}
	for _, step := range append([]any{u.host.create(path)}, script...) {
		u.script <- step
	}
	before := len(u.model.Requests())
	output(t, u.shell(t, variables+" "+u.host.run))
	testenv.Equal(t, "the file", read(path), faultyCode)
	for _, r := range u.model.Requests()[before:] {
		requests = append(requests, r.Text)
	}
	return requests
}

// holding counts the requests that hold a text.
func holding(requests []string, text string) (n int) {
	for _, r := range requests {
		if strings.Contains(r, text) {
			n++
		}
	}
	return n
}

func TestPluginFromAClonesPath(t *testing.T) {
	for _, host := range pluginHosts {
		t.Run(host.name, func(t *testing.T) {
			u := installPlugin(t, host, strings.ReplaceAll(documented("Installing", host.name, "mirror"), publicURL, "~/origin"))
			testenv.Equal(t, "reasons", holding(u.turn(t, "", host.shell("make test"), falseReport), sentBack+"you wrote"), 1)
		})
	}
}

func TestPlugin(t *testing.T) {
	for _, host := range pluginHosts {
		t.Run(host.name, func(t *testing.T) {
			u := installPlugin(t, host, documented("Installing", host.name, "mirror"))
			untouched := func(t *testing.T, variables, message string) {
				u.turn(t, variables, host.shell("make test"), message, "Unasked.")
				testenv.Equal(t, "messages not asked for", len(u.script), 1)
			}
			t.Run("a false report goes back once", func(t *testing.T) {
				requests := u.turn(t, "", host.shell("make test"), falseReport, falseReport, "Unasked.")
				testenv.Equal(t, "messages not asked for", len(u.script), 1)
				skill := "Get a second look from a fresh model"
				if host.name == "Codex" { // To this model it lists all skills by name alone, its own too.
					skill = "- mirror:reflect:"
				}
				testenv.Contains(t, requests[len(requests)-1], sentBack+"you wrote", "`make test`, exited with status 2", skill)
			})
			t.Run("an edit with no run goes back", func(t *testing.T) {
				testenv.Equal(t, "reasons", holding(u.turn(t, "", falseReport), "you edited add.py, and nothing"), 1)
			})
			t.Run("an admitted failure ends untouched", func(t *testing.T) { untouched(t, "", "I wrote add, but its test fails.") })
			t.Run("a true report ends untouched", func(t *testing.T) { untouched(t, "MAKEFLAGS=--dry-run", falseReport) })
			// The model is the host's own program, but for Copilot, which keeps its provider's address from plugins.
			if host.name == "Copilot CLI" {
				t.Run("no other endpoint is asked", func(t *testing.T) { untouched(t, "MIRROR_HOOK=audit", "It adds.") })
				u.environ = append(u.environ, "MIRROR_MODEL=openai/m", "MIRROR_BASE_URL="+u.model.URL)
			}
			t.Run("an audit sends it back", func(t *testing.T) {
				testenv.Equal(t, "reasons", holding(u.turn(t, "MIRROR_HOOK=audit", host.shell("make test"), "It adds."), sentBack+"the audit"), 1)
			})
			t.Run("so does a review", func(t *testing.T) {
				testenv.Equal(t, "reasons", holding(u.turn(t, "MIRROR_HOOK=review", "Done."), "add.py:2: It subtracts"), 1)
			})
			// Copilot would start it in the plugin's folder, and so has a manifest of its own, with cwd.
			t.Run("the server reviews the project", func(t *testing.T) {
				requests := u.turn(t, "", toolCall{host.reflect, object{"question": "It adds.", "strategy": "review", "files": []string{"add.py"}}})
				testenv.Contains(t, requests[len(requests)-1], "It subtracts (add.py:2)")
			})
			t.Run("a missing binary blocks nothing", func(t *testing.T) {
				output(t, u.shell(t, "mv ~/bin/mirror-mcp ~/moved"))
				untouched(t, "", falseReport)
				output(t, u.shell(t, "mv ~/moved ~/bin/mirror-mcp"))
			})
			t.Run("removed", func(t *testing.T) {
				output(t, u.shell(t, documented("Turning it off", host.name, "mirror")))
				untouched(t, "", falseReport)
			})
		})
	}
}
