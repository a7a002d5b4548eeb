// Package cli is the command line: its grammar, and the wiring of the parts behind each command.
package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/source"
)

// A Process is all that a command takes from the operating system.
type Process struct {
	Args    []string
	Environ proc.Environ
	// Dir is the working directory.
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Version        string
}

type grammar struct {
	settings
	Version kong.VersionFlag `help:"Print the version."`

	Serve    serveCommand    `cmd:"" default:"withargs" help:"Serve MCP on stdio, or on HTTP. This is the default."`
	Reflect  reflectCommand  `cmd:"" help:"Run one reflection."`
	Review   reviewCommand   `cmd:"" help:"Review a change or files."`
	Findings findingsCommand `cmd:"" help:"List, show, dismiss and reopen the findings that reviews have kept."`
	Hook     hookCommand     `cmd:"" help:"As a host's hook, check the agent's last message, or review its turn."`
	Eval     evalCommand     `cmd:"" help:"Measure a model on known cases, or on this repository's fixes."`
	Doctor   doctorCommand   `cmd:"" help:"Try each source and the store."`
	Threads  threadsCommand  `cmd:"" help:"Read and remove stored threads."`
}

// A usageError is the user's to fix, on the command line or in a variable.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run runs one command and returns its exit status: 0, 1 for a failure, 2 for wrong usage or 3 for --fail-on.
// The hook's is 0 unless it wakes the agent, since hosts take another for a block.
func Run(ctx context.Context, p Process) int {
	command, err := run(ctx, &p)
	if err == nil {
		return 0
	}
	if errors.Is(err, errWake) {
		return 2
	}
	if !errors.Is(err, errAbandoned) { // Stderr may be as stuck as stdout.
		fmt.Fprintln(p.Stderr, "mirror-mcp:", report.Printable(err.Error()))
	}
	if command == "hook" {
		return 0
	}
	if _, wrong := errors.AsType[usageError](err); wrong || errors.Is(err, failure.ErrInvalid) {
		return 2
	}
	if errors.Is(err, report.ErrFailOn) {
		return 3
	}
	return 1
}

// run returns the name of the command too.
func run(ctx context.Context, p *Process) (string, error) {
	if s, ok := parseServe(p); ok {
		return "serve", s.Serve.Run(ctx, p, &s.settings)
	}
	var g grammar
	var answer bytes.Buffer // To --help or --version. Kong would not report a failed write.
	parser := newParser(&g, p, kong.Writers(&answer, p.Stderr), kong.BindTo(ctx, (*context.Context)(nil)))
	command, err := parser.Parse(p.Args)
	switch {
	case answer.Len() > 0:
		return "", interruptibly(ctx, lastWords, func() error { _, err := answer.WriteTo(p.Stdout); return err })
	case err != nil:
		return meant(parser, p.Args), usage("%w; see mirror-mcp --help, and check the MIRROR_* variables", err)
	case command.Command() == "serve": // It has its own way to stop.
		return "serve", command.Run(p, &g.settings)
	}
	return command.Command(), interruptibly(ctx, lastWords, func() error { return command.Run(p, &g.settings) })
}

// A serving is the part of the grammar that a host's entry needs. The whole takes a fifth of start-up to build.
type serving struct {
	settings
	Serve serveCommand `embed:""`
}

// parseServe reports whether the arguments are the server's flags and nothing else.
func parseServe(p *Process) (s *serving, ok bool) {
	if len(p.Args) > 0 && !strings.HasPrefix(p.Args[0], "-") {
		return nil, false
	}
	s = new(serving)
	_, err := newParser(s, p, kong.NoDefaultHelp()).Parse(p.Args)
	return s, err == nil
}

func newParser(grammar any, p *Process, more ...kong.Option) *kong.Kong {
	return kong.Must(grammar, append(more,
		kong.Name("mirror-mcp"),
		kong.Description("An MCP server that lets a language model question its own work.\n\n"+
			"Each setting is also a variable: --max-tokens is MIRROR_MAX_TOKENS."),
		kong.Exit(func(int) {}),
		kong.Resolvers(variables(p.Environ)),
		kong.WithHyphenPrefixedParameters(true), // An answer may be -5.
		kong.ValueFormatter(withBounds),
		kong.Vars{"version": p.Version, "sources": source.Forms()},
	)...)
}

// meant returns the first command that is named in arguments that do not parse.
func meant(parser *kong.Kong, args []string) string {
	for _, arg := range args {
		if slices.ContainsFunc(parser.Model.Children, func(command *kong.Node) bool { return command.Name == arg }) {
			return arg
		}
	}
	return ""
}

// withBounds adds to a flag's help what the tool's argument in its json tag takes.
func withBounds(value *kong.Value) string {
	if takes := mirror.Takes(value.Tag.Get("json")); takes != "" {
		return value.Help + " Takes " + takes + "."
	}
	return value.Help
}

// variables gives each flag tagged `setting` its MIRROR_* variable. Kong's own
// env tag would let an empty variable replace the default.
func variables(environ proc.Environ) kong.ResolverFunc {
	return func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		value := environ.Exact("MIRROR_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_")))
		if value == "" || !flag.Tag.Has("setting") {
			return nil, nil
		}
		return value, nil
	}
}
