package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
)

// A Host is an agent program with hooks.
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

	hosts = map[string]Host{claude.Program: claude, codex.Program: codex, gemini.Program: gemini, copilot.Program: copilot}
)

// An Event is what a host says at the start or the end of a turn.
type Event struct {
	Host       Host   `json:"-"`
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	// Project, if known, is the project's folder. Dir may be one below it.
	Project string `json:"-"`
	Model   string `json:"model"`
	Prompt  string `json:"prompt"`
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
		TurnID     string `json:"turn_id"`
		StopReason string `json:"stop_reason"`
		Timestamp  any    `json:"timestamp"`
	}
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		return Event{}, fmt.Errorf("stdin is not a host's event: %w", err)
	}
	switch stop, prompt := e.Name == "Stop", e.Name == "UserPromptSubmit"; {
	case e.Name == "BeforeAgent", e.Name == "AfterAgent":
		e.Host = gemini
	case (stop || prompt) && e.TurnID != "":
		e.Host = codex
	case stop && e.Message != nil, prompt && e.Timestamp == nil:
		e.Host = claude
	case stop && e.StopReason != "", prompt:
		e.Host = copilot
	default:
		return Event{}, errors.New("the event is not the start or the end of a turn in Claude Code, Codex, Gemini CLI or Copilot CLI")
	}
	return e.Event, nil
}

// IsPrompt reports whether the event starts a turn.
func (e Event) IsPrompt() bool { return e.Name == "UserPromptSubmit" || e.Name == "BeforeAgent" }

// isOurs reports whether a prompt is what we told the agent, as Claude Code's is after a wake.
func (e Event) isOurs() bool { return transcript.IsOurs(e.Prompt) }

// sessionKey names the session in our files.
func (e Event) sessionKey() string { return digest(cmp.Or(e.Session, e.Dir+" "+e.Transcript)) }

func (e Event) source() transcript.Source {
	return transcript.Source{Format: e.Host.Format, Path: e.Transcript, Dir: e.Dir, Project: e.Project, Message: e.Message}
}
