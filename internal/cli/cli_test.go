package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func run(t *testing.T, line string) testenv.Output {
	return testenv.Run(t, "", strings.Fields(line)...)
}

func TestVersionAndHelp(t *testing.T) {
	testenv.Equal(t, "version", run(t, "--version"), testenv.Output{Stdout: "1.2.3\n"})
	for _, line := range []string{"--help", "reflect --help", "threads show -h"} {
		out := run(t, line)
		testenv.Contains(t, out.Stdout, "Usage: mirror-mcp", "--max-tokens=500")
		testenv.Equal(t, line, [2]any{out.Status, out.Stderr}, [2]any{0, ""})
	}
}

func TestWrongUsageExitsWithTwoAndKeepsStdoutClean(t *testing.T) {
	for line, want := range map[string]string{
		"--nope":                                     "unknown flag --nope",
		"--model=gpt-5":                              "openai/MODEL, openrouter/MODEL, cli/claude[/MODEL]",
		"--model=openai":                             `"openai" is not a source`,
		"--model=cli/vim":                            "cli/claude",
		"--model=host,,guided":                       `"" is not a source`,
		"--model=command":                            "needs --command",
		"--model=command --command='":                "quote",
		"--base-url=http://127.0.0.1":                "exactly one API source",
		"OLLAMA_HOST=ftp://x --model=ollama/m":       "OLLAMA_HOST is not an address",
		"MIRROR_MAX_TOKENS=many":                     "--max-tokens",
		"--max-tokens=0":                             "1 to 32768",
		"--temperature=3":                            "0 to 2",
		"--timeout=0s":                               "above zero",
		"--timeout=30":                               "duration",
		"--concurrency=0":                            "--concurrency",
		"--log-level=loud":                           "--log-level",
		"--store=localhost:6379":                     "redis://",
		"--store=s3://bucket":                        "memory, a directory",
		"--store=redis://:secret%zz@x":               "percent-encoded",
		"serve --http=8080":                          "HOST:PORT",
		"serve --http=:0":                            "needs --token",
		"MIRROR_HTTP=0.0.0.0:0":                      "needs --token",
		"reflect":                                    "question",
		"reflect Q --depth=0":                        "1 to 4",
		"reflect Q --strategy=verify":                "needs answer",
		"reflect Q --context-file=absent.txt":        "absent.txt",
		"reflect Q --context=a --context-file=-":     "together",
		"reflect Q --answer-file=- --context-file=-": "only one",
		"threads list":                               "--store",
	} {
		out := run(t, line)
		testenv.Equal(t, line, [2]any{out.Status, out.Stdout}, [2]any{2, ""})
		testenv.Contains(t, out.Stderr, want)
		testenv.Lacks(t, out.Stderr, "secret")
	}
}

func TestAFlagBeatsAVariableAndAnEmptyVariableIsUnset(t *testing.T) {
	api := testenv.Endpoint(t, scripted.Chats("Yes."))
	run(t, "MIRROR_MODEL=openai/m MIRROR_BASE_URL="+api.URL+" MIRROR_MAX_TOKENS= MIRROR_TIMEOUT= MIRROR_STORE= MIRROR_STOP=a,b "+
		"MIRROR_TEMPERATURE=1 MIRROR_SYSTEM_PROMPT=Role. MIRROR_CONTEXT=stray reflect Q --temperature 0.5")
	testenv.Contains(t, api.Requests()[0].Text, `"max_tokens":500`, `"temperature":0.5`, `"stop":["a","b"]`, "Role.")
	testenv.Lacks(t, api.Requests()[0].Text, "stray")
}

func TestReflectPrintsFindingsOnStdoutAndTheRestOnStderr(t *testing.T) {
	api := testenv.Endpoint(t, scripted.Chats("\x1b[2JSo.\nFINAL: 4"))
	out := run(t, "reflect Q --strategy calibrate --answer -5 --model openai/m --base-url "+api.URL)
	testenv.Contains(t, out.Stdout, "0 of 5 independent samples", "\nconfidence: 0.00\nrevised answer: 4\n")
	testenv.Contains(t, out.Stderr, "solving afresh 5 times...\n", "scripted-1 (openai), calls: 5, tokens: 35")
	testenv.Lacks(t, out.Stdout+out.Stderr, "\x1b", "thread", "msg=")

	out = run(t, "reflect Q")
	testenv.Contains(t, out.Stdout, "Guided worksheet")
	testenv.Contains(t, out.Stderr, "warning: no model was consulted")
	testenv.Equal(t, "status", out.Status, 0)
	testenv.Equal(t, "status of a failure", run(t, "reflect Q --model host").Status, 1)
}

func TestFilesAreReadAsPeopleSaveThem(t *testing.T) {
	const text = "Größe 🙂\nline two"
	wide := func(text string, big int) string {
		var out []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			out = append(out, byte(unit>>(8*big)), byte(unit>>(8-8*big)))
		}
		return string(out)
	}
	windows := "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n"
	for _, saved := range []string{text, windows, wide(windows, 0), wide(windows, 1), wide(text, 0), strings.ReplaceAll(text, "\n", "\r")} {
		api, path := testenv.Endpoint(t, scripted.Chats("Yes.")), filepath.Join(t.TempDir(), "a file.txt")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		testenv.Run(t, saved, "reflect", "Q", "--context-file", path, "--answer-file", "-", "--model=openai/m", "--base-url", api.URL)
		prompt := api.Requests()[0].JSON["messages"].([]any)[1].(scripted.Object)["content"].(string)
		testenv.Contains(t, prompt, "<context>\n"+text+"\n</context>", "<draft>\n"+text+"\n</draft>")
	}
	for saved, want := range map[string]string{"": "--context-file is empty", "Gr\xf6\xdfe": "save it as UTF-8", "PK\x03\x04\x00\x00": "UTF-8", strings.Repeat("x", 17<<20): "4 MiB"} {
		testenv.Contains(t, testenv.Run(t, saved, "reflect", "Q", "--context-file=-").Stderr, want)
	}
}

func TestDoctor(t *testing.T) {
	api, store := testenv.Endpoint(t, scripted.Chats("ready")), t.TempDir()
	out := run(t, "OPENAI_BASE_URL="+api.URL+" doctor --model host,openai/m,anthropic/m,guided --store "+store)
	testenv.Contains(t, out.Stdout, "skip    host:", "ok      openai/m: scripted-1 answered in ",
		"broken  anthropic/m: ANTHROPIC_API_KEY is not set; add it", "ok      guided:", "ok      store:")
	left, _ := os.ReadDir(store)
	testenv.Equal(t, "status, lines and files left", [3]int{out.Status, strings.Count(out.Stdout, "\n"), len(left)}, [3]int{1, 5, 0})
	testenv.Equal(t, "status at the defaults", run(t, "doctor").Status, 0)
	testenv.Contains(t, run(t, "doctor --store "+os.Args[0]).Stdout, "broken  store:")
}

func TestThreadsCommands(t *testing.T) {
	api, folder := testenv.Endpoint(t, scripted.Chats("Yes.")), t.TempDir()
	store := "MIRROR_STORE=" + folder + " "
	id := run(t, store+"reflect First? --json").Outcome().Metadata.ThreadID
	testenv.Contains(t, run(t, store+"reflect Second? --thread-id "+id+" --model openai/m --base-url "+api.URL).Stderr, "thread: "+id)
	testenv.Contains(t, run(t, store+"threads show "+id).Stdout, "Turn 1: critique, guided", "First?", "Turn 2: critique, openai", "Second?\n\nYes.")

	if err := os.WriteFile(filepath.Join(folder, "aaaaaaaaaaaaaaaa.jsonl"), []byte(`{"version":9}`), 0o600); err != nil {
		t.Fatal(err)
	}
	list := run(t, store+"threads list")
	testenv.Contains(t, list.Stdout, id, "turns: 2", "First?")
	testenv.Contains(t, list.Stderr, "aaaaaaaaaaaaaaaa.jsonl", "version 9")

	testenv.Equal(t, "delete", run(t, store+"threads delete "+id), testenv.Output{})
	gone := run(t, store+"threads show "+id)
	testenv.Equal(t, "show", gone, testenv.Output{Status: 1, Stderr: "mirror-mcp: no such thread; see mirror-mcp threads list\n"})
}
