package transcript

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// Codex is the format of Codex.
var Codex = Format{"codex", codexInjects, func() reader {
	return &codexReader{results: map[string]Result{}, polled: map[string]Result{}}
}}

var codexTools = tools{
	"exec_command": Ran, "shell": Ran, "shell_command": Ran,
	"apply_patch": Edited,
	"update_plan": Looked, "view_image": Looked,
}

var (
	codexStatus  = text.Pattern(`(?m)^(?:Process exited with code|Exit code:) (\d+)$`)
	codexSession = text.Pattern(`(?m)^Process running with session ID (\d+)$`)
	codexInjects = text.Pattern(`(?s)^\s*(?:# AGENTS\.md instructions|Warning: ).*|^\s*# Context from my IDE setup:.*?## My request for Codex:|</?image\b[^>]*>|` +
		elements(`environment_context|user_instructions|turn_aborted|user_action|recommended_plugins`))
	// codexRelays opens a message that stands in the user's place and tells of work done out of sight.
	codexRelays = text.Pattern(`^<(?:user_shell_command|subagent_notification|hook_prompt)`)
)

// Codex records the model's calls and their output. Newer versions also record an item for each command
// and patch that ends, between the two. Only items tell what a script of the tool exec has done.
type codexReader struct {
	// results are those whose calls are yet to be read.
	results map[string]Result
	// polled has the rest of each command that outlasted its call and then ended, by session.
	polled map[string]Result
	// items has the IDs of those read since the last call.
	items []string
}

type codexPayload struct {
	Type, Role, Name string
	CallID           string `json:"call_id"`
	Arguments, Input json.RawMessage
	Content, Output  any
	Item             struct {
		Type, ID, Status, Tool string
		Command                shellLine
		Output                 string `json:"aggregated_output"`
		ExitCode               *int   `json:"exit_code"`
		Changes                map[string]struct {
			Diff string `json:"unified_diff"`
		}
	}
}

func (c *codexReader) read(line []byte) ([]Step, error) {
	var entry struct {
		Type    string
		Payload codexPayload
	}
	if err := json.Unmarshal(line, &entry); err != nil {
		return nil, err
	}
	switch p := entry.Payload; {
	case p.Type == "item_completed":
		return c.item(p), nil
	case entry.Type == "compacted", p.Type == "thread_rolled_back":
		return []Step{{Act: Unknown}}, nil
	case entry.Type != "response_item":
	case p.Type == "message" && p.Role == "assistant":
		return []Step{{Act: Said, Text: textOf(p.Content)}}, nil
	case p.Role == "user" && strings.HasPrefix(textOf(p.Content), "<skill>"):
	case p.Type == "message" && p.Role == "user" && !codexRelays().MatchString(textOf(p.Content)):
		return []Step{{Act: Asked, Text: textOf(p.Content)}}, nil
	case p.Type == "function_call", p.Type == "custom_tool_call":
		return c.call(p), nil
	case strings.HasSuffix(p.Type, "_output"):
		c.results[p.CallID] = codexResult(textOf(p.Output))
	case p.Role != "developer" && p.Type != "reasoning":
		return []Step{{Act: Unknown}}, nil
	}
	return nil, nil
}

// codexResult reads a tool's output, which has its status in a header or, from older versions, in JSON.
func codexResult(output string) Result {
	var older struct {
		Output   string
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		}
	}
	if json.Unmarshal([]byte(output), &older) == nil && older.Metadata.ExitCode != nil {
		return Result{Output: older.Output, Status: *older.Metadata.ExitCode, Exited: true}
	}
	header, _, _ := strings.Cut(output, "\nOutput:")
	r := withStatus(output, codexStatus().FindStringSubmatch(header))
	r.Refused = !r.Exited
	return r
}

func (c *codexReader) item(p codexPayload) (steps []Step) {
	switch item := p.Item; {
	case item.Type == "CommandExecution" && item.ExitCode != nil:
		steps = []Step{shellStep(string(item.Command), Result{Output: item.Output, Status: *item.ExitCode, Exited: true})}
	case item.Type == "FileChange" && item.Status == "completed":
		for _, path := range slices.Sorted(maps.Keys(item.Changes)) {
			steps = append(steps, diffStep(path, item.Changes[path].Diff))
		}
	case item.Type == "McpToolCall" && isReflect(item.Tool):
		steps = []Step{{Act: Looked}}
	case slices.Contains([]string{"UserMessage", "AgentMessage", "Reasoning", "Plan", "WebSearch", "ImageView", "FileChange"}, item.Type):
		return nil
	default:
		return []Step{{Act: Unknown}}
	}
	c.items = append(c.items, p.Item.ID)
	return steps
}

func (c *codexReader) call(p codexPayload) []Step {
	if i := slices.Index(c.items, p.CallID); i >= 0 {
		c.items = slices.Delete(c.items, i, i+1)
		return nil
	}
	if p.Name == "exec" {
		items := len(c.items)
		if c.items = nil; items > 0 && items >= strings.Count(string(p.Input), "tools.") {
			return nil
		}
	}
	arguments := p.Input
	var encoded string
	if json.Unmarshal(p.Arguments, &encoded) == nil {
		arguments = []byte(encoded)
	}
	r := c.results[p.CallID]
	if p.Name == "write_stdin" {
		return c.poll(arguments, r)
	}
	if session := codexSession().FindStringSubmatch(r.Output); session != nil && !r.Exited {
		r = c.withRest(session[1], r)
		delete(c.polled, session[1])
	}
	return codexTools.call(p.Name, arguments, r)
}

// poll keeps a result for the call that started its command. One that is typed into, or has not ended, could be doing anything.
func (c *codexReader) poll(arguments []byte, r Result) []Step {
	var in struct {
		Session json.Number `json:"session_id"`
		Chars   string
	}
	err := json.Unmarshal(arguments, &in)
	if r = c.withRest(in.Session.String(), r); err != nil || in.Chars != "" || !r.Exited {
		return []Step{{Act: Unknown}}
	}
	c.polled[in.Session.String()] = r
	return []Step{{Act: Looked, Result: r}}
}

// withRest adds to a result what later polls of its session gave.
func (c *codexReader) withRest(session string, r Result) Result {
	rest, ok := c.polled[session]
	if !ok {
		return r
	}
	rest.Output = text.Clip(r.Output+"\n"+rest.Output, maxOutput)
	return rest
}
