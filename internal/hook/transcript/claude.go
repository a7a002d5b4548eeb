package transcript

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// Claude is the format of Claude Code.
var Claude = Format{"claude", claudeInjects, func() reader { return claudeReader{} }}

var claudeTools = tools{
	"Bash": Ran, "PowerShell": Ran,
	"Edit": Edited, "MultiEdit": Edited, "Write": Edited, "NotebookEdit": Edited,
	"Read": Looked, "Grep": Looked, "Glob": Looked, "LS": Looked, "WebSearch": Looked, "ToolSearch": Looked,
	"TodoWrite": Looked, "TaskCreate": Looked, "TaskUpdate": Looked, "TaskList": Looked, "TaskGet": Looked,
	"EnterPlanMode": Looked, "ExitPlanMode": Looked,
	"Skill": advised,
}

var (
	claudeStatus  = text.Pattern(`^(?:Error: )?Exit code (\d+)`)
	claudeInjects = text.Pattern(`^\[Request interrupted by user.*|^Tool loaded\.$|</?command-(?:name|args)>|` + elements(`system-reminder|system_instruction|ide_\w+|command-message|local-command-\w+`))
	// claudeRelays opens a message that stands in the user's place and tells of work done out of sight.
	claudeRelays = text.Pattern(`^(?:<(?:bash-|task-notification|teammate-message)|Stop hook feedback|This session is being continued)`)
)

// A claudeReader holds the results whose calls are yet to be read.
type claudeReader map[string]Result

func (results claudeReader) read(line []byte) (steps []Step, err error) {
	if bytes.HasPrefix(line, []byte(`{"type":"api-request`)) { // Copies of the messages: half of the file.
		return nil, nil
	}
	var entry struct {
		Type                string
		IsSidechain, IsMeta bool
		Message             struct{ Content []claudeBlock }
		Attachment          struct{ Type, HookEvent string }
	}
	if err := json.Unmarshal(line, &entry); err != nil {
		var plain struct{ Message struct{ Content *string } }
		if json.Unmarshal(line, &plain) != nil || plain.Message.Content == nil {
			return nil, err
		}
		entry.Message.Content = []claudeBlock{{Type: "text", Text: *plain.Message.Content}}
	}
	// The user's other hooks may run checks, and a background task may report in the middle of a turn.
	if a := entry.Attachment; entry.IsSidechain || a.Type == "queued_command" || a.HookEvent == "PostToolUse" && a.Type != "hook_success" {
		return []Step{{Act: Unknown}}, nil
	}
	if entry.Type != "user" && entry.Type != "assistant" {
		return nil, nil
	}
	for _, b := range entry.Message.Content {
		switch {
		case b.Type == "tool_result":
			results[b.ToolUseID] = b.result()
		case b.Name == "Skill" && strings.Contains(results[b.ID].Output, "(forked"): // A sub-agent follows it.
			steps = append(steps, Step{Act: Unknown})
		case b.Type == "tool_use":
			steps = append(steps, claudeTools.call(b.Name, b.Input, results[b.ID])...)
		case strings.HasSuffix(b.Type, "thinking"):
		case b.Type == "text" && entry.Type == "assistant":
			steps = append(steps, Step{Act: Said, Text: b.Text})
		case b.Type != "text" || claudeRelays().MatchString(b.Text):
			steps = append(steps, Step{Act: Unknown})
		case !entry.IsMeta:
			steps = append(steps, Step{Act: Asked, Text: b.Text})
		}
	}
	return steps, nil
}

type claudeBlock struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
	ToolUseID            string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
	Content              any
}

func (b claudeBlock) result() Result {
	output := textOf(b.Content)
	if !b.IsError {
		return Result{Output: output, Exited: true}
	}
	r := withStatus(output, claudeStatus().FindStringSubmatch(output))
	r.Refused = !r.Exited
	return r
}
