package cli

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/thread"
)

// settings are the operator's, for every command.
type settings struct {
	Model   string `setting:"" default:"host,self,guided" help:"Sources to try in order, separated by commas: ${sources}."`
	Panel   string `setting:"" placeholder:"SOURCES" help:"Sources that take turns at the samples, checks and reviews, separated by commas."`
	BaseURL string `setting:"" placeholder:"URL" help:"The address of the one API source in --model."`
	Command string `setting:"" placeholder:"PROGRAM" help:"The command source's program and arguments: prompt on stdin, reply on stdout."`
	mirror.Tuning
	Stop            []string      `setting:"" placeholder:"TEXT" help:"Stop sequences, separated by commas."`
	ReasoningTokens int           `setting:"" default:"25000" help:"Tokens to add to a call's budget for a model's thinking; 0 adds none."`
	Timeout         time.Duration `setting:"" placeholder:"2m/10m" help:"Time limit of each model call. By default 2m for a host, and 10m for an API or a program."`
	Deadline        time.Duration `setting:"" placeholder:"DURATION" help:"Time limit of a whole reflection. By default 4m30s in the server, and none on the command line."`
	Concurrency     int           `setting:"" default:"8" help:"Model calls at once to an API or a program."`
	Root            string        `setting:"" placeholder:"DIR" help:"The folder that files and diffs are read from. By default, the project's."`
	PartSize        byteSize      `setting:"" default:"200KB" help:"The most of files and diffs in one prompt."`
	Reviewers       *int          `setting:"" placeholder:"N" help:"How many read each part of a review. By default 3 x depth, and 1 in hook."`
	Exclude         []string      `setting:"" sep:"none" placeholder:"GLOB" help:"Leave these files out of a diff. May be repeated."`
	Only            []string      `setting:"" sep:"none" placeholder:"GLOB" help:"Take only these files of a diff. May be repeated."`
	historySettings
	sandboxSettings
	Store    string     `setting:"" default:"memory" help:"Where threads are kept: memory, a directory, or a redis:// or rediss:// address."`
	LogLevel slog.Level `setting:"" default:"info" help:"What to log on stderr: debug, info, warn or error."`
}

// maxReviewers keeps a slip of the finger from running up a bill.
const maxReviewers = 48

// serverDeadline is inside the five minutes that Codex waits for a tool.
const serverDeadline = 4*time.Minute + 30*time.Second

// Validate is called by kong, which alone can tell a duration of zero from one that was not given.
func (s *settings) Validate(parsed *kong.Context) error {
	for _, flag := range parsed.Flags() {
		if limit, ok := flag.Target.Interface().(time.Duration); ok && flag.Tag.Has("setting") && flag.Set && limit <= 0 {
			return fmt.Errorf("--%s takes a duration above zero, such as 90s", flag.Name)
		}
	}
	return nil
}

// engine checks the settings and wires them together, as the server needs them.
func (s *settings) engine(p *Process) (*mirror.Engine, error) {
	if err := s.Check(); err != nil {
		return nil, usage("check --max-tokens and --temperature: %s", failure.Of(err).Details)
	}
	switch {
	case s.Concurrency < 1:
		return nil, usage("--concurrency takes a whole number from 1")
	case s.Reviewers != nil && (*s.Reviewers < 1 || *s.Reviewers > maxReviewers):
		return nil, usage("--reviewers takes a whole number from 1 to %d", maxReviewers)
	case s.ReasoningTokens < 0:
		return nil, usage("--reasoning-tokens takes a whole number from 0")
	case s.Root != "" && !isFolder(s.root(p)):
		return nil, usage("--root: %q is not a folder", s.Root)
	}
	sources, err := source.Parse(s.Model, source.Options{
		Environ:         p.Environ,
		Panel:           s.Panel,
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
	engine := &mirror.Engine{
		Reviewers: *cmp.Or(s.Reviewers, new(0)),
		Exclude:   s.Exclude,
		Only:      s.Only,
		Sources:   sources,
		Defaults:  s.Tuning,
		Stop:      s.Stop,
		Deadline:  cmp.Or(s.Deadline, serverDeadline),
		PartSize:  int(s.PartSize),
		Store:     store,
		Log:       slog.New(slog.NewTextHandler(p.Stderr, &slog.HandlerOptions{Level: s.LogLevel})),
	}
	return engine, errors.Join(s.historySettings.apply(p, engine), s.sandboxSettings.apply(p, engine))
}

// commandEngine is [settings.engine] for a command that reflects and exits.
func (s *settings) commandEngine(p *Process) (*mirror.Engine, error) {
	engine, err := s.engine(p)
	if err != nil {
		return nil, err
	}
	engine.Deadline = s.Deadline // No host is waiting, so there is none unless it was given.
	if !s.storeOutlivesProcess() {
		engine.Store = nil
	}
	if s.LogLevel > slog.LevelDebug { // The output says all that the log would.
		engine.Log = slog.New(slog.DiscardHandler)
	}
	return engine, nil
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

// root expands a leading ~, since no shell stands between a host's configuration and us.
func (s *settings) root(p *Process) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(s.Root)+"/", "~/"); ok {
		return filepath.Join(p.Environ.Get("HOME", "USERPROFILE"), rest)
	}
	return s.Root
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// workspace says where files and diffs are for a caller on this machine.
func (s *settings) workspace(p *Process, personal bool) material.Workspace {
	return material.Workspace{
		Root:       s.root(p),
		Offered:    []string{p.Environ.Get("CLAUDE_PROJECT_DIR")},
		WorkingDir: p.Dir,
		Personal:   personal,
		Environ:    p.Environ,
	}
}

// A byteSize is a number of bytes, perhaps with a unit.
type byteSize int

func (b *byteSize) UnmarshalText(text []byte) error {
	digits := strings.TrimRight(string(text), "KkMmIiBb ")
	unit := map[string]int{"": 1, "B": 1, "K": 1e3, "KB": 1e3, "KIB": 1 << 10, "M": 1e6, "MB": 1e6, "MIB": 1 << 20}[strings.ToUpper(strings.TrimSpace(string(text[len(digits):])))]
	n, err := strconv.ParseUint(digits, 10, 31)
	if *b = byteSize(int(n) * unit); err != nil || *b == 0 {
		return errors.New("give a size above zero, such as 200KB")
	}
	return nil
}
