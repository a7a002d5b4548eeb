package hook

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/text"
)

var copilot = Host{"copilot", 30 * time.Second, func() reader { return copilotReader{} }}

var copilotTools = tools{
	"bash": ran, "powershell": ran,
	"create": edited, "edit": edited, "apply_patch": edited,
	"view": looked, "grep": looked, "rg": looked, "glob": looked, "web_search": looked, "sql": looked, "report_intent": looked, "skill": looked,
}

// copilotStatus is for older versions, which give the status only in the output's last line.
var copilotStatus = text.Pattern(`^<.*with exit code (\d+)>$`)

// A copilotReader holds the results whose calls are yet to be read.
type copilotReader map[string]result

func (results copilotReader) read(line []byte) ([]step, error) {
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
		return []step{{act: unknown}}, nil
	}
	switch event.Type {
	case "user.message":
		return []step{{act: asked, text: textOf(data.Content)}}, nil
	case "assistant.message":
		if len(data.ToolRequests) > 0 {
			return []step{{act: looked}}, nil
		}
		return []step{{act: said, text: textOf(data.Content)}}, nil
	case "session.task_complete": // How a turn ends on autopilot.
		return []step{{act: said, text: textOf(data.Summary)}}, nil
	case "tool.execution_start":
		if data.ToolName != "task_complete" {
			return copilotTools.call(data.ToolName, data.Arguments, results[data.ToolCallID]), nil
		}
	case "tool.execution_complete":
		output := textOf(data.Result.Content)
		r := withStatus(output, copilotStatus().FindStringSubmatch(output[strings.LastIndexByte(output, '\n')+1:]))
		if status := data.ShellExecution.ExitCode; status != nil {
			r.status, r.exited = *status, true
		}
		r.refused = !data.Success && !r.exited
		results[data.ToolCallID] = r
	case "tool.user_requested", "system.notification":
		return []step{{act: unknown}}, nil
	}
	return nil, nil
}
