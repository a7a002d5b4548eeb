// Package transcripttest writes transcripts for tests. Its lines are Claude Code's.
package transcripttest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
)

type object = map[string]any

// Line returns a value as a line of JSON.
func Line(value any) string {
	data, _ := json.Marshal(value)
	return string(data) + "\n"
}

// User returns a message of the user's.
func User(text string) string {
	return Line(object{"type": "user", "message": object{"content": text}})
}

// Say returns a message of the agent's.
func Say(text string) string {
	return Line(object{"type": "assistant", "message": object{"content": []object{{"type": "text", "text": text}}}})
}

// Tool returns a call of a tool, and its result.
func Tool(name string, input map[string]any, output string, isError bool) string {
	return Line(object{"type": "assistant", "message": object{"content": []object{{"type": "tool_use", "id": "1", "name": name, "input": input}}}}) +
		Line(object{"type": "user", "message": object{"content": []object{{"type": "tool_result", "tool_use_id": "1", "content": output, "is_error": isError}}}})
}

// Edit returns an edit of a file.
func Edit(path string) string { return Tool("Edit", object{"file_path": path}, "", false) }

// Run returns a shell command, and how it ended.
func Run(command string, status int, output string) string {
	if status != 0 {
		output = fmt.Sprintf("Exit code %d\n%s", status, output)
	}
	return Tool("Bash", object{"command": command}, output, status != 0)
}

// Save writes a transcript of a session in /project to a temporary file.
func Save(t testing.TB, format transcript.Format, lines string) transcript.Source {
	t.Helper()
	source := transcript.Source{Format: format, Path: filepath.Join(t.TempDir(), "transcript.jsonl"), Dir: "/project"}
	if err := os.WriteFile(source.Path, []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	return source
}
