// Package hook answers the events of an agent's turn: it decides what goes back to the agent.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
)

// A Host is an agent program with a stop hook.
type Host struct {
	transcript.Format
	// Timeout is how long it waits for a hook, unless told otherwise.
	Timeout time.Duration
}

var (
	claude  = Host{transcript.Claude, 10 * time.Minute}
	codex   = Host{transcript.Codex, 10 * time.Minute}
	gemini  = Host{transcript.Gemini, time.Minute}
	copilot = Host{transcript.Copilot, 30 * time.Second}
)

// An Event is what a host says at the end of a turn.
type Event struct {
	Host       Host   `json:"-"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	// Project, if known, is the project's folder. Dir may be one below it.
	Project string `json:"-"`
	Model   string `json:"model"`
	// Message is the agent's last, from the hosts that send it. Gemini CLI's
	// prompt_response is not: it joins all that the agent said in the turn.
	Message *string `json:"last_assistant_message"`
	// SentBack is set if a hook has already blocked this turn.
	SentBack bool `json:"stop_hook_active"`
	// Background lists the tasks that are still running.
	Background []json.RawMessage `json:"background_tasks"`
}

// ParseEvent reads an event, and tells the host by its fields. The environment
// would mislead: hosts set each other's variables, and run inside each other.
func ParseEvent(text string) (Event, error) {
	var e struct {
		Event
		Name       string `json:"hook_event_name"`
		TurnID     string `json:"turn_id"`
		StopReason string `json:"stop_reason"`
	}
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		return Event{}, fmt.Errorf("stdin is not a host's event: %w", err)
	}
	switch {
	case e.Name == "AfterAgent":
		e.Host = gemini
	case e.Name == "Stop" && e.TurnID != "":
		e.Host = codex
	case e.Name == "Stop" && e.Message != nil:
		e.Host = claude
	case e.Name == "Stop" && e.StopReason != "":
		e.Host = copilot
	default:
		return Event{}, errors.New("the event is not the end of a turn in Claude Code, Codex, Gemini CLI or Copilot CLI")
	}
	return e.Event, nil
}

// Turn reads the transcript of the turn that has ended.
func (e Event) Turn(ctx context.Context) (*transcript.Turn, error) {
	return transcript.Read(ctx, transcript.Source{Format: e.Host.Format, Path: e.Transcript, Dir: e.Dir, Project: e.Project, Message: e.Message})
}

// Block returns the reply that sends the agent back. Every host reads it.
func Block(reason string) []byte {
	reply, _ := json.Marshal(map[string]string{"decision": "block", "reason": reason})
	return reply
}
