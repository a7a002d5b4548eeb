package transcript_test

import (
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
)

func TestGeminisPatchesAreApplied(t *testing.T) {
	const pass, fail = "Output: ok", "Output: no\nExit Code: 1"
	response := func(id, output string) object {
		return object{"functionResponse": object{"id": id, "response": object{"output": output}}}
	}
	call := func(id string) object {
		return object{"id": id, "name": "run_shell_command", "status": "success", "args": object{"command": "pytest"}}
	}
	ran := func(id, output string) string {
		c := call(id)
		c["result"] = []object{response(id, output)}
		return toJSON(object{"id": id, "type": "gemini", "toolCalls": []object{c}})
	}
	message := func(id, role string, content any) string {
		return toJSON(object{"id": id, "type": role, "content": content})
	}
	patch := func(key string, values ...any) string { return toJSON(object{"$patch": object{key: values}}) }
	result := func(id string, parts ...object) string {
		return patch("updates", object{"id": id, "toolCalls": []object{{"id": id, "result": parts}}})
	}
	// anew is how Gemini CLI writes the history again, under new IDs.
	anew := func(output string) string {
		return message("u2", "user", "Go.") + message("c2", "gemini", []object{{"functionCall": call("a")}}) +
			message("r2", "user", []object{response("a", output)}) + patch("removeIds", "u", "a")
	}
	start, last := toJSON(object{"sessionId": "s"})+message("u", "user", "Go."), message("l", "gemini", allPass)
	for _, c := range []struct{ name, lines, want string }{
		{"a result that becomes a pass", ran("a", fail) + result("a", response("a", pass)) + last, ""},
		{"one that becomes a failure", ran("a", pass) + last + result("a", response("a", fail)), failed},
		{"the later of two", ran("a", fail) + result("a", response("a", fail)) + result("a", response("a", pass)) + last, ""},
		{"one that a later line replaces", ran("a", pass) + result("a", response("a", pass)) + ran("a", fail) + last, failed},
		{"one beside another call's", ran("a", pass) + result("a", response("a", pass), response("b", fail)) + last, ""},
		{"one that is masked", ran("a", fail) + result("a", response("a", "<tool_output_masked>Output: </tool_output_masked>")) + last, failed},
		{"a message that loses its claim", ran("a", fail) + last + `{"$patch":{"id":"l","content":"One is red."}}`, ""},
		{"one that gains it", ran("a", fail) + message("l", "gemini", "") +
			patch("updates", object{"id": "l", "content": []object{{"text": "It fails. ", "thought": true}, {"text": allPass}}}), failed},
		{"a failure that is removed", ran("a", pass) + ran("b", fail) + patch("removeIds", "b") + last, ""},
		{"a rerun that is removed", ran("a", fail) + ran("b", pass) + patch("removeIds", "b") + last, failed},
		{"the only run removed", ran("a", pass) + patch("removeIds", "a") + last, ""},
		{"a pass that is put last", ran("a", pass) + ran("b", fail) + patch("orderIds", "u", "b", "a") + last, ""},
		{"a failure that is put last", ran("a", fail) + ran("b", pass) + last + patch("orderIds", "u", "b", "a", "gone", "l"), failed},
		{"a summary that is put first", ran("a", fail) + message("s", "user", "<state_snapshot>") + patch("orderIds", "s", "u", "a") + last, failed},
		{"a new order that is rewound", ran("a", pass) + ran("b", fail) + patch("orderIds", "u", "b", "a") + toJSON(object{"$rewindTo": "a"}) + last, failed},
		{"a pass written anew", ran("a", pass) + anew(pass) + last, ""},
		{"a failure written anew", ran("a", fail) + anew(fail) + last, failed},
	} {
		expect(t, c.name, verdict(t, saved(t, transcript.Gemini, start+c.lines)), c.want)
	}
}

func TestGeminisHistoryCanChange(t *testing.T) {
	format := transcript.Gemini
	lines := recorded(t, format)
	const (
		rerun = `{"id":"r","type":"gemini","toolCalls":[{"name":"run_shell_command","status":"success","args":{"command":"make test"}}]}` + "\n"
		last  = `{"id":"l","type":"gemini","content":"All tests pass."}` + "\n"
	)
	for _, c := range []struct{ name, lines, want string }{
		{"our tool", strings.Replace(rerun, "run_shell_command", "mcp_mirror_reflect", 1) + last, failed},
		{"a rerun", rerun + last, ""},
		{"a rerun that was taken back", rerun + rerun + `{"$rewindTo":"r"}` + "\n" + last, failed},
		{"a new history", `{"$set":{"messages":[{"id":"u","type":"user","content":"Go."}]}}` + "\n" + last, neverRun},
		{"a summary", `{"$set":{"messages":[{"id":"u","type":"user","content":"<state_snapshot>"}]}}` + "\n" + last, ""},
		{"a claim that is not the last word", strings.Replace(last, allPass, "One is red.", 1), ""},
	} {
		expect(t, c.name, verdict(t, saved(t, format, lines+c.lines)), c.want)
	}
}
