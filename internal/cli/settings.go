package cli

import (
	"log/slog"
	"time"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/provider"
	"github.com/toby/mirror-mcp/internal/thread"
)

// settings are the operator's, for every command.
type settings struct {
	Model           string        `setting:"" default:"host,guided" help:"Sources to try in order, separated by commas: host, host/HINT, ${sources}, guided."`
	BaseURL         string        `setting:"" placeholder:"URL" help:"The address of the one API source in --model."`
	Command         string        `setting:"" placeholder:"PROGRAM" help:"The command source's program and arguments: prompt on stdin, reply on stdout."`
	MaxTokens       int           `setting:"" default:"${max_tokens}" help:"Tokens for each model call, 1 to 32768."`
	Temperature     float64       `setting:"" default:"${temperature}" help:"Sampling temperature, 0 to 2."`
	SystemPrompt    string        `setting:"" placeholder:"TEXT" help:"The role for the model to take."`
	Stop            []string      `setting:"" placeholder:"TEXT" help:"Stop sequences, separated by commas."`
	ReasoningTokens int           `setting:"" default:"4096" help:"Tokens to add when a model spends its budget on thinking; 0 adds none."`
	Timeout         time.Duration `setting:"" default:"2m" help:"Time limit of each model call."`
	Deadline        time.Duration `setting:"" default:"4m30s" help:"Time limit of a whole reflection."`
	Concurrency     int           `setting:"" default:"8" help:"Model calls at once to an API or a program."`
	Store           string        `setting:"" default:"memory" help:"Where threads are kept: memory, a directory, or a redis:// or rediss:// address."`
	LogLevel        slog.Level    `setting:"" default:"info" help:"What to log on stderr: debug, info, warn or error."`
}

// engine checks the settings and wires them together.
func (s *settings) engine(p *Process) (*mirror.Engine, error) {
	if err := mirror.CheckSettings(&s.MaxTokens, &s.Temperature); err != nil {
		return nil, usage("check --max-tokens and --temperature: %s", model.AsFailure(err).Details)
	}
	switch {
	case s.Timeout <= 0, s.Deadline <= 0:
		return nil, usage("--timeout and --deadline take a duration above zero, such as 90s")
	case s.Concurrency < 1:
		return nil, usage("--concurrency takes a whole number from 1")
	case s.ReasoningTokens < 0:
		return nil, usage("--reasoning-tokens takes a whole number from 0")
	}
	sources, err := mirror.ParseSources(s.Model, provider.Options{
		Environ:         p.Environ,
		BaseURL:         s.BaseURL,
		Command:         s.Command,
		Timeout:         s.Timeout,
		Concurrency:     s.Concurrency,
		ReasoningTokens: s.ReasoningTokens,
	})
	if err != nil {
		return nil, usageError{err}
	}
	store, err := s.store()
	if err != nil {
		return nil, err
	}
	return &mirror.Engine{
		Sources:  sources,
		Defaults: model.Settings{System: s.SystemPrompt, MaxTokens: s.MaxTokens, Temperature: s.Temperature, Stop: s.Stop},
		Deadline: s.Deadline,
		Store:    store,
		Log:      slog.New(slog.NewTextHandler(p.Stderr, &slog.HandlerOptions{Level: s.LogLevel})),
	}, nil
}

func (s *settings) store() (thread.Store, error) {
	store, err := thread.Open(s.Store)
	if err != nil {
		return nil, usage("--store: %w", err)
	}
	return store, nil
}

// storeOutlivesProcess reports whether a later command could find a thread.
func (s *settings) storeOutlivesProcess() bool { return s.Store != "memory" }
