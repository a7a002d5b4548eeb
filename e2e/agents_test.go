//go:build hosts

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestAgentsAsSources(t *testing.T) {
	for program, register := range map[string]string{
		"claude": `claude mcp add -s user other -- touch "$HOME/started"`,
		"codex":  `codex mcp add other -- touch "$HOME/started"`,
		"gemini": `gemini mcp add -s user --trust other touch "$HOME/started"`,
	} {
		for _, name := range []string{"", "/some-model"} {
			t.Run(program+name, func(t *testing.T) {
				s := newSandbox(t, agentModel(""))
				output(t, s.shell(t, register))
				file := write(t, s.project, "notes.txt", "the file's contents")
				skill := "---\nname: notes\ndescription: Notes.\n---\nthe file's contents"
				for _, folder := range []string{".claude", ".codex", ".gemini"} {
					write(t, s.home, folder+"/skills/notes/SKILL.md", skill)
				}
				question := "/help Is @" + file + " or \\@" + file + " right, a@b.c? $notes !`touch $HOME/started`"
				got := outcome(output(t, s.shell(t, `"$1" reflect "$2" --model "$3" --json --system-prompt "$4"`,
					binary, question, "cli/"+program+name, ourRole+" who reads @"+file)))
				testenv.Equal(t, "result", [3]any{got.Reflection, got.Metadata.TokensUsed, got.Metadata.TokensEstimated}, [3]any{reflection, 7 * len(s.model.Requests()), false})

				request := s.requestWith(ourRole)
				if request.Request == nil {
					t.Fatal("our system prompt did not reach the model")
				}
				if name != "" || program != "codex" { // Codex does not say which model it chose.
					testenv.Contains(t, request.URL.Path+request.Text, got.Metadata.Model)
				}
				testenv.Contains(t, request.URL.Path+request.Text, "/help Is ", "@"+file, "alternative perspective", strings.TrimPrefix(name, "/"))
				for _, r := range s.model.Requests() {
					testenv.Lacks(t, r.Text, "the file's contents", `"input_schema"`, `"parameters`, `"type":"custom"`, "apply_patch")
				}
				testenv.Equal(t, "programs started", len(must(filepath.Glob(s.home+"/started"))), 0)
			})
		}
		t.Run(program+" fails", func(t *testing.T) {
			s := newSandbox(t, scripted.Sends(400, `{"error":{"code":400,"message":"Your plan has ended."}}`))
			got := outcome(output(t, s.shell(t, `"$1" reflect Q --model "$2,guided" --json`, binary, "cli/"+program)))
			testenv.Equal(t, "source", got.Metadata.Source, "guided")
			testenv.Contains(t, got.Warnings(), "Your plan has ended.")
		})
	}
}
