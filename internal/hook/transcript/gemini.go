package transcript

import (
	"encoding/json"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// Gemini is the format of Gemini CLI.
var Gemini = Format{"gemini", geminiInjects, newGeminiReader}

var geminiTools = tools{
	"run_shell_command": Ran,
	"write_file":        Edited, "replace": Edited,
	"read_file": Looked, "read_many_files": Looked, "list_directory": Looked, "glob": Looked, "grep_search": Looked,
	"google_web_search": Looked, "write_todos": Looked, "update_topic": Looked, "enter_plan_mode": Looked, "exit_plan_mode": Looked,
	"activate_skill": advised,
}

var (
	geminiStatus  = text.Pattern(`\nExit Code: (\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*(?:\n</untrusted_context>)?\s*$`)
	geminiInjects = text.Pattern(`(?s)^System: .*|--- Content from referenced files ---.*|` + elements(`session_context|hook_context`))
	// geminiRelays opens a message that stands in the user's place and tells of work done out of sight.
	geminiRelays = text.Pattern(`^\s*(?:I ran the following shell command|<state_snapshot>)`)
)

type geminiMessage struct {
	ID, Type  string
	Content   geminiContent
	ToolCalls []geminiCall
}

type geminiCall struct {
	ID, Name, Status string
	Args             json.RawMessage
	Result           geminiContent
}

// A geminiContent is written as a text, a part or a list of parts.
type geminiContent []geminiPart

type geminiPart struct {
	Text             string
	Thought          any
	FunctionCall     *geminiCall
	FunctionResponse *struct {
		ID       string
		Response struct{ Output, Error any }
	}
}

func (c *geminiContent) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]geminiPart)(c))
	}
	*c = make(geminiContent, 1)
	if data[0] == '"' {
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, &(*c)[0])
}

func (c geminiContent) text() (text string) {
	for _, part := range c {
		if part.Thought == nil || part.Thought == false {
			text += part.Text
		}
	}
	return text
}

// response returns what a call gave back. Those that were made together may share their parts.
func (c geminiContent) response(id string) (output string, failed bool) {
	for _, part := range c {
		if r := part.FunctionResponse; r != nil && (r.ID == id || len(c) == 1) {
			output, failed = output+textOf(r.Response.Output), r.Response.Error != nil
		}
	}
	return output, failed
}

func (m geminiMessage) steps() (steps []Step) {
	switch text := m.Content.text(); {
	case text == "": // Tools' results come again as a message of the user's.
	case m.Type == "gemini":
		steps = []Step{{Act: Said, Text: text}}
	case m.Type == "user" && geminiRelays().MatchString(text):
		steps = []Step{{Act: Unknown}}
	case m.Type == "user":
		steps = []Step{{Act: Asked, Text: text}}
	}
	for _, call := range m.ToolCalls {
		output, failed := call.Result.response(call.ID)
		r := withStatus(output, geminiStatus().FindStringSubmatch(output[max(strings.LastIndex(output, "\nExit Code: "), 0):]))
		r.Refused = (failed || call.Status != "success") && !r.Exited
		r.Exited = r.Exited || !r.Refused && strings.Contains(output, "Output: ") && !isMasked(output) // A status of 0 is left out.
		steps = append(steps, geminiTools.call(call.Name, call.Args, r)...)
	}
	return steps
}

// isMasked reports whether Gemini CLI has cut an old output down, to make room.
func isMasked(output string) bool { return strings.Contains(output, "<tool_output_masked>") }
