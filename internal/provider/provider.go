// Package provider reaches models other than the host's: APIs over HTTP, and
// programs on this machine. Each has a file of its own.
package provider

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/model"
)

// Options are the operator's settings for every provider.
type Options struct {
	// Environ is the process's environment, as from [os.Environ].
	Environ []string
	// BaseURL, if set, replaces an API's address.
	BaseURL string
	// Command is the command line of the command source.
	Command string
	// Timeout bounds one call with its retries, but not its wait for a turn.
	Timeout time.Duration
	// Concurrency bounds the calls at once to one source.
	Concurrency int
	// ReasoningTokens is added to a budget that a model spent on thinking.
	ReasoningTokens int
}

// ErrUnknown means that an entry of --model has none of the [Forms].
var ErrUnknown = errors.New("unknown source")

var dialects = map[string]dialect{
	"openai":     openAI,
	"openrouter": openRouter,
	"anthropic":  anthropic,
	"gemini":     gemini,
	"ollama":     ollama,
}

var agents = map[string]agent{
	"claude": claudeCode,
	"codex":  codex,
	"gemini": geminiCLI,
}

// Forms lists the entries of --model that [New] takes.
func Forms() string {
	var forms []string
	for _, kind := range slices.Sorted(maps.Keys(dialects)) {
		forms = append(forms, kind+"/MODEL")
	}
	for _, program := range slices.Sorted(maps.Keys(agents)) {
		forms = append(forms, "cli/"+program+"[/MODEL]")
	}
	return strings.Join(append(forms, "command"), ", ")
}

// IsAPI reports whether sources of a kind are reached over HTTP.
func IsAPI(kind string) bool {
	_, ok := dialects[kind]
	return ok
}

// New returns the source for the entry kind/name of --model. It opens no
// connection and starts no program, so a missing key or program shows at the first call.
func New(kind, name string, opts Options) (model.Source, error) {
	var (
		source model.Source
		err    = ErrUnknown
	)
	switch {
	case IsAPI(kind) && name != "":
		source, err = newAPI(dialects[kind], name, opts)
	case kind == "cli":
		source, err = newAgent(name, opts)
	case kind == "command" && name == "":
		source, err = newCommand(opts)
	}
	if err != nil {
		return nil, err
	}
	return &limited{source, make(chan struct{}, opts.Concurrency), opts.Timeout, secretsIn(opts.Environ)}, nil
}
