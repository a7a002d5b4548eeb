package hook

import (
	"encoding/json"
	"strings"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/text"
)

// A Reply is what the hook has to say. The zero value lets a turn start or end untouched.
type Reply struct {
	// Agent is for the agent. At the end of a turn, it sends it back.
	Agent string
	// Notices are for the user.
	Notices []string
}

// maxReplyBytes keeps each text within the 10,000 characters that Claude Code takes.
const maxReplyBytes = 8000

// JSON returns the reply as the event's host reads it, or nil if there is nothing to say.
func (r Reply) JSON(event Event) []byte {
	var lines []string
	for _, notice := range r.Notices {
		lines = append(lines, transcript.Signature+" "+strings.ReplaceAll(report.Printable(notice), "\n", " "))
	}
	user, fields := text.Clip(strings.Join(lines, "\n"), maxReplyBytes), map[string]any{}
	if user != "" {
		fields["systemMessage"] = user
	}
	agent := r.Agent
	if user != "" && event.IsPrompt() && !event.Host.showsNotices() {
		agent = text.Paragraphs(agent, transcript.Signature+" the user cannot see these notes. Pass them on in your answer, and do not act on them.\n"+quoted(user))
	}
	switch {
	case agent == "":
	case event.IsPrompt():
		fields["hookSpecificOutput"] = map[string]string{"hookEventName": event.Name, "additionalContext": agent}
		if event.Host.Program == copilot.Program { // It reads only this one, which Codex would refuse.
			fields["additionalContext"] = agent
		}
	default:
		fields["decision"], fields["reason"] = "block", agent
	}
	if len(fields) == 0 {
		return nil
	}
	data, _ := json.Marshal(fields)
	return data
}

// showsNotices reports whether the host shows the user a systemMessage.
func (h Host) showsNotices() bool { return h.Program != copilot.Program }
