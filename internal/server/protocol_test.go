package server_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

type object = scripted.Object

var hello = object{"question": "Is my plan sound?"}

func each(t *testing.T, versions []string, test func(*testing.T, string)) {
	for _, version := range versions {
		t.Run(version, func(t *testing.T) { test(t, version) })
	}
}

var versions = []string{scripted.Older, scripted.Newer}

func willing(version string) *scripted.Host {
	return &scripted.Host{Version: version, Sample: scripted.Always(scripted.Says("It is sound."))}
}

func stillServes(t *testing.T, host *scripted.Host) {
	t.Helper()
	got := host.Reflect(t.Context(), hello)
	testenv.Equal(t, "the next call", got.Reflection+got.Failure(), "It is sound.")
}

func TestSchemaCheckCanFail(t *testing.T) {
	if testenv.SchemaFolder() == "" {
		testenv.Missing(t, "the MCP schemas; set MCP_SCHEMAS")
	}
	each(t, scripted.Versions, func(t *testing.T, version string) {
		if testenv.CheckMessage(version, []byte(`{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","content":null}}`), "tools/call") == nil {
			t.Error("null content passed")
		}
	})
}

func TestTheHostsReplyIsTheReflection(t *testing.T) {
	each(t, scripted.Versions, func(t *testing.T, version string) {
		host := willing(version)
		host.Progress = true
		testenv.Serve(t, host, "--model=host/sonnet", "--stop=END")
		got := host.Reflect(t.Context(), object{
			"question":      "What are the potential weaknesses in my reasoning?",
			"system_prompt": "You coach critical thinking.",
			"user_prompt":   "Give specific blind spots.",
			"context":       "Evaluating a <machine> learning model",
			"answer":        "It generalises.",
			"max_tokens":    400,
			"temperature":   0,
		})
		testenv.Equal(t, "reflection", got.Reflection, "It is sound.")
		testenv.Equal(t, "structuredContent", string(got.Last.StructuredContent), got.Last.Content[0].Text)
		testenv.Contains(t, got.Last.Content[0].Text,
			`"tokens_used":3,`, `"tokens_estimated":true,"source":"host","model":"scripted-1","strategy":"critique","model_calls":1,"thread_id":"`)
		testenv.Equal(t, "round trips", got.Rounds == 1, version == scripted.Newer)

		asked := host.Sampled()[0]
		testenv.Equal(t, "system prompt", asked.SystemPrompt, "You coach critical thinking.")
		testenv.Equal(t, "max tokens", asked.MaxTokens, 400)
		testenv.Equal(t, "hint", asked.ModelPreferences.Hints[0].Name, "sonnet")
		testenv.Equal(t, "stop", asked.StopSequences[0], "END")
		if asked.Temperature == nil || *asked.Temperature != 0 {
			t.Errorf("temperature: got %v, want a zero", asked.Temperature)
		}
		testenv.Contains(t, asked.Text(), "potential weaknesses", "<machine> learning", "It generalises.", "blind spots")
		testenv.Lacks(t, asked.Text(), "alternative perspective")
	})
}

func TestToolDefinition(t *testing.T) {
	each(t, scripted.Versions, func(t *testing.T, version string) {
		host := willing(version)
		testenv.Serve(t, host)
		var list struct{ Tools []json.RawMessage }
		if err := json.Unmarshal(host.Request(t.Context(), "tools/list", nil).Result, &list); err != nil || len(list.Tools) != 1 {
			t.Fatal(err, list)
		}
		var tool struct{ Description string }
		_ = json.Unmarshal(list.Tools[0], &tool)
		if len(list.Tools[0]) > 2500 || len(tool.Description) > 1024 {
			t.Errorf("the definition has %d characters, its description %d", len(list.Tools[0]), len(tool.Description))
		}
		var got bytes.Buffer
		_ = json.Indent(&got, append(list.Tools[0], '\n'), "", "  ")
		testenv.Golden(t, "testdata/tool.json", got.Bytes())
	})
}

func TestTheDefinitionStatesTheOperatorsDefaults(t *testing.T) {
	host := willing(scripted.Older)
	testenv.Serve(t, host, "--max-tokens=900", "--temperature=0.25", "--system-prompt=Be stern.")
	testenv.Contains(t, string(host.Request(t.Context(), "tools/list", nil).Result), "default 900.", "default 0.25.")
	stillServes(t, host)
	asked := host.Sampled()[0]
	testenv.Equal(t, "settings", [3]any{asked.MaxTokens, *asked.Temperature, asked.SystemPrompt}, [3]any{900, 0.25, "Be stern."})
}

func TestOnlyToolsAndPromptsAreAdvertised(t *testing.T) {
	each(t, scripted.Versions, func(t *testing.T, version string) {
		host := willing(version)
		testenv.Start(t, host)
		reply := string(host.Handshake().Result)
		testenv.Contains(t, reply, `"capabilities":{"prompts":{},"tools":{}}`, "Call reflect", version, "1.2.3")
	})
}

func TestEachStrategyIsAPrompt(t *testing.T) {
	each(t, scripted.Versions, func(t *testing.T, version string) {
		host := willing(version)
		testenv.Serve(t, host)
		list := string(host.Request(t.Context(), "prompts/list", nil).Result)
		for _, name := range []string{"critique", "verify", "calibrate", "refine"} {
			testenv.Contains(t, list, `"name":"`+name+`"`)
			got := host.Request(t.Context(), "prompts/get", object{"name": name, "arguments": object{"question": "100%s sure?"}})
			testenv.Contains(t, string(got.Result), `strategy \"`+name, "100%s sure?")
		}
		testenv.Contains(t, string(host.Request(t.Context(), "prompts/get", object{"name": "verify"}).Result), "your last answer")
	})
}

func TestInitializeMayFollowDiscover(t *testing.T) {
	host := willing(scripted.Newer)
	testenv.Start(t, host)
	host.Observe = nil // Two versions share this pipe.
	testenv.Contains(t, string(host.Handshake().Result), scripted.Newer)
	host.Version = scripted.Older
	testenv.Contains(t, string(host.Handshake().Result), `"protocolVersion":"2025-11-25"`)
	stillServes(t, host)
}

func TestTheAgreedVersionDecidesHowTheHostIsAsked(t *testing.T) {
	host := willing(scripted.Older)
	testenv.Start(t, host)
	reply := host.Request(t.Context(), "initialize",
		object{"protocolVersion": "2099-01-01", "capabilities": object{"sampling": object{}}, "clientInfo": object{"name": "x", "version": "1"}})
	testenv.Contains(t, string(reply.Result), scripted.Older)
	stillServes(t, host)
	testenv.Equal(t, "requests sent", len(host.Received("sampling/createMessage")), 1)
}

func TestTheLogHasALineAReflectionAndNoText(t *testing.T) {
	each(t, versions, func(t *testing.T, version string) {
		host := willing(version)
		server := testenv.Serve(t, host, "--log-level=debug")
		host.Reflect(t.Context(), object{"question": "private-1", "context": "private-2", "private-3": 1})
		host.Reflect(t.Context(), object{"question": "private-4", "thread_id": "private-5"})
		server.Signal()
		<-server.Exited
		log := server.Log.String()
		testenv.Equal(t, "lines", bytes.Count([]byte(log), []byte("msg=reflection")), 2)
		testenv.Contains(t, log, "outcome=ok source=host strategy=critique time_ms=", "tokens=3")
		testenv.Lacks(t, log, "private", "sound")
	})
}
