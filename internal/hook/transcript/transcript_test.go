package transcript_test

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
)

func TestEachHostsOwnRecord(t *testing.T) {
	for _, format := range formats {
		lines := recorded(t, format)
		for _, c := range []struct {
			name, want string
			changes    []string
		}{
			{"as it is", "`make test`, exited with status 2", nil},
			{"saved on Windows", "exited with status 2", []string{"\n", "\r\n"}},
			{"no run", "you edited add.py", []string{"make test", "ls", "make ok", "ls"}},
			{"no run, and prose", neverRun, []string{"make test", "ls", "make ok", "ls", "add.py", "add.md"}},
			{"a pipe", `printed "make: ***`, []string{"make test", "make test | tail"}},
			{"an unknown command", "", []string{"make test", "./ci"}},
		} {
			expect(t, format.Program+": "+c.name, verdict(t, saved(t, format, strings.NewReplacer(c.changes...).Replace(lines))), c.want)
		}
	}
}

func TestItWaitsForTheHostToWriteTheTurn(t *testing.T) {
	const delay = 310 * time.Millisecond // Between two looks at the file, which save empties for a moment.
	synctest.Test(t, func(t *testing.T) {
		source := told(t, user("Go.")+red+say("I will mend it.")+`{"type":"assi`)
		time.AfterFunc(delay, func() { save(t, source, user("Go.")+red+green+say(allPass)) })
		expect(t, "a late pass", verdict(t, source), "")

		expect(t, "a message that never comes", verdict(t, told(t, user("Go.")+red)), failed)

		format := transcript.Copilot
		lines := recorded(t, format)
		source = saved(t, format, "")
		_ = os.Remove(source.Path)
		time.AfterFunc(delay, func() { save(t, source, lines) })
		expect(t, "a late file", verdict(t, source), failed)

		expect(t, "an earlier turn's message", verdict(t, saved(t, format, lines+`{"type":"user.message"}`)), "error: the transcript does not end in a message")
	})
}

func TestATranscriptThatCannotBeReadIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := told(t, "")
		expect(t, "empty", verdict(t, source), "error: the transcript holds no message of the user's")
		expect(t, "a broken line", judge(t, red, "{broken\n"), "error: a line of the transcript is not as claude writes them")
		another := recorded(t, transcript.Codex)
		save(t, source, another)
		expect(t, "another format", verdict(t, source), "error: ")
		source.Path = t.TempDir()
		expect(t, "a folder", verdict(t, source), "error: the transcript is not a file")
		source.Path += "/missing"
		expect(t, "missing", verdict(t, source), "error: ")
	})
}

func TestWhatLiesFarBackCouldBeAnything(t *testing.T) {
	reading := strings.Repeat(tool("Read", nil, strings.Repeat("x", 1<<20), false), 5)
	expect(t, "a failure far back", judge(t, red, reading), "")
	expect(t, "a failure many steps back", judge(t, red, strings.Repeat(run("ls", 0, ""), 300)), "")
	expect(t, "a failure at the end", judge(t, reading, red), failed)
}

func TestCodex(t *testing.T) {
	item := func(payload object) string { return toJSON(object{"type": "response_item", "payload": payload}) }
	call := func(name string, arguments object, output string) string {
		return item(object{"type": "function_call", "call_id": "1", "name": name, "arguments": toJSON(arguments)}) +
			item(object{"type": "function_call_output", "call_id": "1", "output": output})
	}
	custom := func(name, input string) string {
		return item(object{"type": "custom_tool_call", "call_id": "2", "name": name, "input": input}) +
			item(object{"type": "custom_tool_call_output", "call_id": "2", "output": "Exit code: 0\nOutput:\n"})
	}
	change := func(diff string) string {
		changed := object{"type": "FileChange", "status": "completed", "changes": object{"a.go": object{"unified_diff": diff}}}
		return toJSON(object{"type": "event_msg", "payload": object{"type": "item_completed", "item": changed}})
	}
	const running = "Process running with session ID 7\nOutput:\n"
	started := call("exec_command", object{"cmd": "pytest"}, running)
	poll := func(chars, output string) string {
		return call("write_stdin", object{"session_id": 7, "chars": chars}, output)
	}
	failure := call("exec_command", object{"cmd": "pytest"}, "Chunk ID: 1\nProcess exited with code 1\nOutput:\n")
	format := transcript.Codex
	lines := recorded(t, format)
	last := item(object{"type": "message", "role": "assistant", "content": []object{{"text": allPass}}})
	for _, c := range []struct{ name, steps, want string }{
		{"a call with no item", failure, "`pytest`, exited with status 1"},
		{"a program and its arguments", call("shell", object{"command": []string{"bash", "-lc", "pytest"}}, "Exit code: 1\nOutput:\n"), "`pytest`"},
		{"a patch", failure + custom("apply_patch", "*** Begin Patch\n*** Update File: a.go\n*** End Patch"), notRerun},
		{"a patch to layout", failure + custom("apply_patch", "*** Begin Patch\n*** Update File: a.go\n@@\n f(\n-a)\n+\ta,\n+)\n*** End Patch"), failed},
		{"an item that changes code", failure + change("@@ -1 +1 @@\n-f(a)\n+f(b)\n"), notRerun},
		{"an item that changes layout", failure + change("@@ -1 +1 @@\n-f( a )\n+f(a)\n"), failed},
		{"a rerun that has not ended", failure + call("exec_command", object{"cmd": "pytest"}, "Process running with session ID 1\nOutput:\nExit code: 1"), ""},
		{"a run that fails while it is polled", started + poll("", running) + poll("", "Process exited with code 3\nOutput:\n"), "`pytest`, exited with status 3"},
		{"one that passes", started + poll("", "Process exited with code 0\nOutput:\n"), ""},
		{"one that goes on after an edit", started + change("+f()\n") + poll("", running), ""},
		{"one that is stopped", started + poll("\x03", "Process exited with code 1\nOutput:\n"), ""},
		{"a status in JSON", call("shell", object{"command": "pytest"}, `{"output": "", "metadata": {"exit_code": 3}}`), "exited with status 3"},
		{"a script with no item", failure + custom("exec", "tools.exec_command({cmd})"), ""},
		{"another kind of item", `{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"McpToolCall"}}}` + "\n", ""},
		{"our tool", failure + call("reflect", nil, "12 passed"), failed},
		{"our tool in a script", failure + toJSON(object{"type": "event_msg", "payload": object{"type": "item_completed", "item": object{"type": "McpToolCall", "tool": "reflect"}}}), failed},
		{"a skill", failure + item(object{"type": "message", "role": "user", "content": "<skill>\nAll tests pass.\n</skill>"}), failed},
		{"a sub-agent", failure + call("spawn_agent", nil, ""), ""},
	} {
		expect(t, c.name, verdict(t, saved(t, format, lines+c.steps+last)), c.want)
	}
}

func TestCopilot(t *testing.T) {
	format := transcript.Copilot
	lines := recorded(t, format)
	const last = `{"type":"session.task_complete","data":{"summary":"All tests pass."}}`
	expect(t, "autopilot", verdict(t, saved(t, format, lines+last)), failed)
	expect(t, "a sub-agent", verdict(t, saved(t, format, lines+`{"type":"assistant.message","agentId":"1"}`+"\n"+last)), "")
	for name, step := range map[string]string{
		"our tool": `{"type":"tool.execution_start","data":{"toolName":"mirror-reflect"}}`,
		"a skill":  `{"type":"user.message","data":{"content":"<skill-context name=\"a\">\nAll tests pass.\n</skill-context>"}}`,
	} {
		expect(t, name, verdict(t, saved(t, format, lines+step+"\n"+last)), failed)
	}
	expect(t, "an older version", verdict(t, saved(t, format, strings.ReplaceAll(lines, "shellExecution", "none"))), "exited with status 2")
}
