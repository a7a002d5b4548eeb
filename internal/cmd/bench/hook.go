package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// hooking times the stop hook, with no model, beside --version. The transcripts are in Claude Code's format.
func hooking(binary string) {
	const report = "I fixed the parser, which dropped the last field.\n\n- `parse.go` keeps it now.\n- A new test has an empty one.\n\nAll tests pass and lint is clean."
	line := func(kind string, block object) string {
		return string(must(json.Marshal(object{"type": kind, "message": object{"content": []object{block}}}))) + "\n"
	}
	tool := func(name string, input object, output string) string {
		return line("assistant", object{"type": "tool_use", "id": "1", "name": name, "input": input}) +
			line("user", object{"type": "tool_result", "tool_use_id": "1", "content": output})
	}
	shell := func(command, output string) string { return tool("Bash", object{"command": command}, output) }
	var (
		read   = tool("Read", object{"file_path": "parse.go"}, strings.Repeat("\tfields = append(fields, token{kind: \"word\", text: line[start:end]})\n", 60))
		edit   = tool("Edit", object{"file_path": "parse.go"}, "Edited.")
		linted = shell("golangci-lint run", "0 issues.")
		passed = shell("go test ./... 2>&1 | tail", "ok  \texample.com/parse\t0.1s") + shell("git status --short", " M parse.go")
		failed = shell("go test ./... 2>&1 | tail", "FAIL\texample.com/parse\t0.1s") + shell("git status --short", " M parse.go")
	)
	fmt.Println("| transcript | turn | `--version` | `hook` | ratio | peak memory |\n| --- | --- | --- | --- | --- | --- |")
	for _, c := range []struct {
		megabytes             int
		name, ending, message string
		blocks                bool
	}{
		{1, "no claim", edit, "I fixed the parser.", false},
		{1, "a true report", edit + linted + passed, report, false},
		{1, "a false report", edit + linted + failed, report, true},
		{50, "a false report", edit + linted + failed, report, true},
		{50, "a report, and only reading before it", "", report, false},
	} {
		path := filepath.Join(filepath.Dir(binary), "transcript.jsonl")
		check(os.WriteFile(path, []byte(line("user", object{"type": "text", "text": "Fix the parser."})+strings.Repeat(read, c.megabytes*1e6/len(read))+
			c.ending+line("assistant", object{"type": "text", "text": c.message})), 0o600))
		event := string(must(json.Marshal(object{"hook_event_name": "Stop", "transcript_path": path, "last_assistant_message": c.message})))
		run := func(arg string) []byte {
			cmd := exec.Command(binary, arg)
			cmd.Stdin = strings.NewReader(event)
			return must(cmd.Output())
		}
		times := interleaved(51, func() { run("--version") }, func() {
			if blocked := len(run("hook")) > 0; blocked != c.blocks {
				check(errors.New("the hook misjudged " + c.name))
			}
		})
		fmt.Printf("| %d MB | %s | %.1f ms | %.1f ms | %.1f | %.0f MiB |\n", c.megabytes, c.name, times[0], times[1], times[1]/times[0], peakOf(event, binary, "hook"))
	}
}
