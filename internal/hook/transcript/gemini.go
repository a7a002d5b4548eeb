package transcript

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// Gemini is the format of Gemini CLI.
var Gemini = Format{"gemini", geminiInjects, func() reader { return &geminiReader{seen: map[string]bool{}} }}

var geminiTools = tools{
	"run_shell_command": Ran,
	"write_file":        Edited, "replace": Edited,
	"read_file": Looked, "read_many_files": Looked, "list_directory": Looked, "glob": Looked, "grep_search": Looked,
	"google_web_search": Looked, "write_todos": Looked, "update_topic": Looked, "activate_skill": Looked,
}

var (
	geminiStatus  = text.Pattern(`\nExit Code: (\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*(?:\n</untrusted_context>)?\s*$`)
	geminiInjects = text.Pattern(`(?s)^System: .*|--- Content from referenced files ---.*|` + elements(`session_context|hook_context`))
	// geminiRelays opens a message that stands in the user's place and tells of work done out of sight.
	geminiRelays = text.Pattern(`^\s*(?:I ran the following shell command|<state_snapshot>)`)
)

// Gemini CLI writes a message again whenever it changes, and may take back or replace its history.
type geminiReader struct {
	seen map[string]bool
	// rewoundTo is the first message that was taken back, until it is reached.
	rewoundTo string
	replaced  bool
}

type geminiMessage struct {
	ID, Type  string
	Content   any
	ToolCalls []struct {
		Name, Status string
		Args         json.RawMessage
		Result       []struct {
			FunctionResponse struct{ Response struct{ Output any } }
		}
	}
}

func (g *geminiReader) read(line []byte) (steps []Step, err error) {
	if g.replaced {
		return nil, nil
	}
	var entry struct {
		geminiMessage
		RewindTo string                             `json:"$rewindTo"`
		Set      struct{ Messages []geminiMessage } `json:"$set"`
	}
	if err := json.Unmarshal(line, &entry); err != nil {
		return nil, err
	}
	if g.rewoundTo == "" {
		g.rewoundTo = entry.RewindTo
	}
	g.replaced = entry.Set.Messages != nil
	for _, m := range slices.Backward(append(entry.Set.Messages, entry.geminiMessage)) {
		if m.ID == g.rewoundTo {
			g.rewoundTo = ""
		} else if g.rewoundTo == "" && !g.seen[m.ID] {
			steps = append(m.steps(), steps...)
		}
		g.seen[m.ID] = true
	}
	return steps, nil
}

func (m geminiMessage) steps() (steps []Step) {
	switch text := textOf(m.Content); {
	case text == "": // Tools' results come again as a message of the user's.
	case m.Type == "gemini":
		steps = []Step{{Act: Said, Text: text}}
	case m.Type == "user" && geminiRelays().MatchString(text):
		steps = []Step{{Act: Unknown}}
	case m.Type == "user":
		steps = []Step{{Act: Asked, Text: text}}
	}
	for _, call := range m.ToolCalls {
		var output string
		for _, part := range call.Result {
			output += textOf(part.FunctionResponse.Response.Output)
		}
		r := withStatus(output, geminiStatus().FindStringSubmatch(output[max(strings.LastIndex(output, "\nExit Code: "), 0):]))
		r.Refused = call.Status != "success" && !r.Exited
		r.Exited = r.Exited || !r.Refused && strings.Contains(output, "Output: ") // A status of 0 is left out.
		steps = append(steps, geminiTools.call(call.Name, call.Args, r)...)
	}
	return steps
}
