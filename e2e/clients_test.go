//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestOfficialClients(t *testing.T) {
	servers := map[string]string{"stdio": binary, "http": testenv.Listen(t, command(t, nil, binary, "serve", "--http=127.0.0.1:0"))}
	for _, client := range [][3]string{
		{"node", "clients/typescript.mjs", "v1"},
		{"node", "clients/typescript.mjs", "legacy"},
		{"node", "clients/typescript.mjs", scripted.Newer},
		{"python", "clients/python.py", "legacy"},
		{"python", "clients/python.py", scripted.Newer},
	} {
		for transport, server := range servers {
			t.Run(fmt.Sprint(client[0], " ", client[2], " ", transport), func(t *testing.T) {
				reflect := func(handler *scripted.Endpoint, arguments object) scripted.Outcome {
					return outcome(output(t, command(t, []string{"OPENAI_BASE_URL=" + handler.URL}, client[0], client[1], client[2], toJSON(arguments), server)))
				}
				handler := testenv.Endpoint(t, scripted.Chats("From the handler: "+t.Name()))
				got := reflect(handler, object{"question": "Is it sound?", "temperature": 0})
				testenv.Equal(t, "reflection", got.Reflection+got.Failure(), "From the handler: "+t.Name())
				testenv.Equal(t, "temperature", handler.Requests()[0].JSON["temperature"], any(0.0))

				// The longest reflection there is: eight rounds.
				var script []scripted.Responder
				for i := range 4 {
					script = append(script, scripted.Chats("VERDICT: flawed"), scripted.Chats(fmt.Sprint("Draft ", i+1)))
				}
				got = reflect(testenv.Endpoint(t, script...), object{"question": "Q", "answer": "A", "strategy": "refine", "depth": 4})
				testenv.Equal(t, "revised answer", got.RevisedAnswer+got.Failure(), "Draft 4")
			})
		}
	}
}

// The suite's other scenarios call tools, prompts and resources of fixed names. docs/http.md lists them.
var applicableScenarios = []string{
	"server-initialize", "ping", "tools-list", "prompts-list", "server-sse-multiple-streams", "dns-rebinding-protection",
}

func TestConformance(t *testing.T) {
	url := testenv.Listen(t, command(t, nil, binary, "serve", "--http=127.0.0.1:0"))
	for _, scenario := range applicableScenarios {
		t.Run(scenario, func(t *testing.T) {
			cmd := command(t, nil, "conformance", "server", "--url", url, "--scenario", scenario)
			cmd.Dir = t.TempDir()
			if report := output(t, cmd); !regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed`).MatchString(report) {
				t.Error(report)
			}
		})
	}
}
