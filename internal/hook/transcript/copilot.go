package transcript

import (
	"encoding/json"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// Copilot is the format of Copilot CLI.
var Copilot = Format{"copilot", copilotInjects, func() reader { return copilotReader{} }}

var copilotTools = tools{
	"bash": Ran, "powershell": Ran,
	"create": Edited, "edit": Edited, "apply_patch": Edited,
	"view": Looked, "grep": Looked, "rg": Looked, "glob": Looked, "web_search": Looked, "sql": Looked, "report_intent": Looked,
	"skill": advised,
}

var copilotInjects = text.Pattern(elements(`(?:system[_-])?reminder|system_notification|current_datetime`))

// copilotStatus is for older versions, which give the status only in the output's last line.
var copilotStatus = text.Pattern(`^<.*with exit code (\d+)>$`)

// A copilotReader holds the results whose calls are yet to be read.
type copilotReader map[string]Result

func (results copilotReader) read(line []byte) ([]Step, error) {
	var event struct {
		Type, AgentID string
		Data          struct {
			ToolCallID, ToolName, ParentToolCallID string
			Arguments                              json.RawMessage
			Content, Summary                       any
			ToolRequests                           []struct{}
			Success                                bool
			Result                                 struct{ Content any }
			ShellExecution                         struct{ ExitCode *int }
		}
	}
	if err := json.Unmarshal(line, &event); err != nil {
		return nil, err
	}
	data := event.Data
	if event.AgentID != "" || data.ParentToolCallID != "" { // A sub-agent's.
		return []Step{{Act: Unknown}}, nil
	}
	switch event.Type {
	case "user.message":
		if message := textOf(data.Content); !strings.HasPrefix(message, "<skill-context") {
			return []Step{{Act: Asked, Text: message}}, nil
		}
	case "assistant.message":
		if len(data.ToolRequests) > 0 {
			return []Step{{Act: Looked}}, nil
		}
		return []Step{{Act: Said, Text: textOf(data.Content)}}, nil
	case "session.task_complete": // How a turn ends on autopilot.
		return []Step{{Act: Said, Text: textOf(data.Summary)}}, nil
	case "tool.execution_start":
		if data.ToolName != "task_complete" {
			return copilotTools.call(data.ToolName, data.Arguments, results[data.ToolCallID]), nil
		}
	case "tool.execution_complete":
		output := textOf(data.Result.Content)
		r := withStatus(output, copilotStatus().FindStringSubmatch(output[strings.LastIndexByte(output, '\n')+1:]))
		if status := data.ShellExecution.ExitCode; status != nil {
			r.Status, r.Exited = *status, true
		}
		r.Refused = !data.Success && !r.Exited
		results[data.ToolCallID] = r
	case "tool.user_requested", "system.notification":
		return []Step{{Act: Unknown}}, nil
	}
	return nil, nil
}
