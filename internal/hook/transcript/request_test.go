package transcript_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestRequestsAreTheUsersOwnWords(t *testing.T) {
	const ours = "mirror-mcp: a reviewer reports 1 fault."
	for _, c := range []struct {
		format transcript.Format
		user   func(text string) string
		// mixed is "yes, go ahead" with what the host adds to it.
		mixed    string
		injected []string
	}{
		{transcript.Claude, user, "<ide_opened_file>a.go</ide_opened_file>yes, go ahead<system-reminder>\n" + ours + "</system-reminder>",
			[]string{"Stop hook feedback:\nno", "[Request interrupted by user]", "<local-command-stdout>Bye</local-command-stdout>"}},
		{transcript.Codex, func(text string) string {
			return toJSON(object{"type": "response_item", "payload": object{"type": "message", "role": "user", "content": []object{{"text": text}}}})
		}, "# Context from my IDE setup:\n\na.go\n## My request for Codex:\nyes, go ahead",
			[]string{"# AGENTS.md instructions for /project\n\nBe brief.", "<environment_context>\n<cwd>/</cwd>\n</environment_context>", "<turn_aborted>x</turn_aborted>"}},
		{transcript.Gemini, func(text string) string {
			return toJSON(object{"id": text, "type": "user", "content": []object{{"text": text}}})
		}, "yes, go ahead<hook_context>" + ours + "</hook_context>", []string{"<session_context>\nLinux\n</session_context>", "System: Please continue."}},
		{transcript.Copilot, func(text string) string {
			return toJSON(object{"type": "user.message", "data": object{"content": text}})
		}, "yes, go ahead\n<reminder>x</reminder>", []string{"<skill-context name=\"a\">\nx\n</skill-context>"}},
	} {
		lines := c.user("Too old.") + c.user("Add a cart.") + c.user(ours) + c.user("A hook said:\n"+ours) + c.user(c.mixed)
		for _, text := range c.injected {
			lines += c.user(text)
		}
		turn := read(t, c.format, lines, recorded(t, c.format))
		requests, _ := turn.Requests(3)
		testenv.Equal(t, c.format.Program, strings.Join(requests, "|"), "Add a cart.|yes, go ahead|hi")
		files, _ := turn.Edited()
		testenv.Equal(t, c.format.Program, strings.Count(strings.Join(files, " "), "add.py"), 1)
	}
}

func TestATurnBeginsWithTheUsersLastMessage(t *testing.T) {
	turn := read(t, transcript.Claude, user("First."), edit("old.go"), user("Second."), edit("b.go"), edit("a.md"), run("./ci", 3, "no"),
		user("mirror-mcp: a reviewer reports.go."), tool("Agent", nil, "", false), edit("b.go"), say("Done."))
	files, _ := turn.Edited()
	testenv.Equal(t, "files", filepath.ToSlash(strings.Join(files, " ")), "/project/b.go")
	record, _ := turn.Record()
	testenv.Equal(t, "record", record, "[edited b.go]\n\n[edited a.md]\n\n$ ./ci\nExit code 3\nno\n[exit status 3]\n\n"+
		"[a step that is not shown, which may have run or changed anything]\n\n[edited b.go]")
}

func TestTheRecordIsBounded(t *testing.T) {
	noise := strings.Repeat(run("noisy", 0, strings.Repeat("x", 50_000)), 20)
	record, _ := read(t, transcript.Claude, user("Go."), run("first", 0, ""), noise, run("last", 0, ""), say("Done.")).Record()
	testenv.Contains(t, record, "[earlier steps are left out]", "$ last")
	testenv.Lacks(t, record, "$ first")
	testenv.Equal(t, "bounded", len(record) < 101_000, true)
}
