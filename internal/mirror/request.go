package mirror

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/text"
)

// MaxTextBytes bounds the text of one request.
const MaxTextBytes = 4 << 20

// A Request holds the arguments of one reflection. A zero field is absent.
//
// Each field with a json tag is an argument, and is declared here alone: its tags
// give the tool's schema, the loose parsing and the bounds (see [argument]), and the flag.
type Request struct {
	Question   string   `json:"question" arg:"" help:"What to reflect on, or the problem being solved."`
	Context    string   `json:"context" loose:"structure" xor:"context" placeholder:"TEXT" help:"Facts and evidence that the question needs."`
	Answer     string   `json:"answer" loose:"scalar" xor:"answer" placeholder:"TEXT" help:"The draft. Needed by verify, refine and audit."`
	Files      []string `json:"files" name:"file" sep:"none" placeholder:"PATH" help:"Paths, path:10-40, folders or globs, to be read as context."`
	Diff       string   `json:"diff" placeholder:"REV" help:"HEAD (all uncommitted), staged, a branch (all since it), A..B, or a unified diff."`
	Directory  string   `json:"directory" loose:"word" placeholder:"DIR" help:"A subfolder or worktree to take files and diff from."`
	Strategy   string   `json:"strategy" loose:"word" choices:"strategies" default:"critique" help:"How to reflect."`
	Depth      *int     `json:"depth" min:"1" max:"4" default:"1" help:"More rounds, checks or samples."`
	ThreadID   string   `json:"thread_id" loose:"word" placeholder:"ID" help:"From an earlier result, to continue it."`
	UserPrompt string   `json:"user_prompt" placeholder:"TEXT" help:"Replaces the default instructions."`
	Tuning     `kong:"-"`

	// Documents are more context, which the command line has read.
	Documents []text.Document `kong:"-"`
	// Warnings are about how the arguments were given.
	Warnings []string `json:"-" kong:"-"`
}

// Tuning holds the arguments whose defaults are the operator's settings.
type Tuning struct {
	SystemPrompt string   `json:"system_prompt" setting:"" placeholder:"TEXT" help:"The role to take."`
	MaxTokens    *int     `json:"max_tokens" setting:"" schema:"number" min:"1" max:"32768" placeholder:"N" help:"Per model call; unset, each gets what it needs."`
	Temperature  *float64 `json:"temperature" setting:"" min:"0" max:"2" default:"0.8" help:"Randomness."`
}

// maxTokens bounds what a step may need, as it does max_tokens.
const maxTokens = 32768

// Check returns the first thing wrong with the request.
func (r Request) Check() error {
	if size := r.size() + len(r.Diff); size > MaxTextBytes {
		return failure.New("the text is over the limit of 4 MiB", "this call holds %d bytes; pass only the part of the context that the question needs", size)
	}
	if present(r.Question) == "" {
		return failure.New("question is required", "pass question, a string: what to reflect on, or the problem being solved")
	}
	for _, a := range arguments() {
		if !a.allows(&r) {
			return a.invalid()
		}
	}
	s := r.strategy()
	for _, names := range s.Needs {
		if !slices.ContainsFunc(names, r.gives) {
			return failure.New(s.Name+" needs "+strings.Join(names, " or "), "pass it, or use the strategy critique or calibrate")
		}
	}
	return nil
}

// gives reports whether the request has the text or the list of that name.
func (r Request) gives(name string) bool {
	all := arguments()
	switch field := all[slices.IndexFunc(all, func(a argument) bool { return a.name == name })].in(&r).(type) {
	case *string:
		return present(*field) != "" || name == "context" && r.Documents != nil
	case *[]string:
		return len(*field) > 0
	}
	return false
}

// NeedsRoot reports whether the request reads anything from the project.
func (r Request) NeedsRoot() bool {
	return r.gives("files") || r.gives("diff") || r.strategy().Material == material.ForReview
}

func (r Request) depth() int { return *cmp.Or(r.Depth, new(1)) }

// Check returns an error if a setting is out of bounds.
func (t Tuning) Check() error { return Request{Question: "?", Tuning: t}.Check() }

func (r Request) size() int {
	size := len(r.Question) + len(r.Context) + len(r.SystemPrompt) + len(r.UserPrompt) + len(r.Answer)
	for _, name := range r.Files {
		size += len(name)
	}
	for _, d := range r.Documents {
		size += len(d.Text)
	}
	return size
}

func (r Request) strategy() strategy.Strategy {
	s, _ := strategy.Named(cmp.Or(choice(r.Strategy), strategy.Default))
	return s
}

// Settings lays a caller's choices over the operator's.
func (e *Engine) Settings(t Tuning) model.Settings {
	return model.Settings{
		System:      cmp.Or(present(t.SystemPrompt), present(e.Defaults.SystemPrompt), strategy.DefaultSystem),
		MaxTokens:   *cmp.Or(t.MaxTokens, e.Defaults.MaxTokens, new(0)),
		Temperature: *cmp.Or(t.Temperature, e.Defaults.Temperature, new(model.DefaultTemperature)),
		Stop:        e.Stop,
	}
}

// present returns text, or nothing if it is blank.
func present(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}
