package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/source"
)

type reviewCommand struct {
	Paths     []string `arg:"" optional:"" name:"path" sep:"none" help:"Files, path:10-40, folders or globs; - is a diff on stdin."`
	File      []string `sep:"none" placeholder:"PATH" help:"The same as a path."`
	Diff      string   `placeholder:"REV" help:"HEAD (all uncommitted; the default with no path), staged, a branch (all since it), or A..B."`
	Directory string   `placeholder:"DIR" help:"A subfolder or worktree to take the paths and the diff from."`
	Question  string   `placeholder:"TEXT" help:"What the work is meant to do."`
	Context   string   `placeholder:"TEXT" help:"What else the reviewers should know."`
	Depth     int      `json:"depth" default:"1" help:"More reviewers, parts and checks."`
	ThreadID  string   `placeholder:"ID" help:"Continue this thread of --store."`
	Format    string   `default:"text" enum:"text,json,sarif,markdown" help:"What to print: text, json, sarif or markdown."`
	Summary   string   `placeholder:"FILE" help:"Add the review to this file too, as Markdown."`
	gate
}

const unstatedPurpose = "Its purpose was not stated. Take it from the names, comments and tests."

func (c *reviewCommand) Run(ctx context.Context, p *Process, s *settings) error {
	summary := io.Discard
	if c.Summary != "" { // It is opened before any model is paid.
		file, err := os.OpenFile(c.Summary, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
		if err != nil {
			return usage("--summary: %w", err)
		}
		defer file.Close()
		summary = file
	}
	result, err := c.review(ctx, p, s)
	if c.excuses(err) {
		result, err = report.NoChange("review"), nil
	}
	if err != nil {
		c.printFailure(p, summary, err)
		return err
	}
	err = c.print(p, result)
	if c.Summary != "" {
		err = errors.Join(err, writeText(summary, report.Markdown(result)))
	}
	return cmp.Or(err, c.check(ctx, result))
}

func (c *reviewCommand) print(p *Process, r *mirror.Result) error {
	switch c.Format {
	case "json":
		defer p.printer().Cost(r.Metadata)
		return report.WriteJSON(p.Stdout, r.JSON())
	case "sarif":
		defer p.printer().Metadata(r.Metadata)
		return report.WriteJSON(p.Stdout, report.SARIF(r, p.Version))
	case "markdown":
		defer p.printer().Cost(r.Metadata)
		return writeText(p.Stdout, report.Markdown(r))
	}
	return p.printer().Review(r)
}

// printFailure writes what stands in a result's place. Should that fail too, the first failure is the one to report.
func (c *reviewCommand) printFailure(p *Process, summary io.Writer, err error) {
	switch c.Format {
	case "json":
		_ = report.WriteJSON(p.Stdout, mirror.FailureJSON(err))
	case "sarif":
		_ = report.WriteJSON(p.Stdout, report.FailedSARIF(err, p.Version))
	case "markdown":
		_ = writeText(p.Stdout, report.FailedMarkdown(err))
	}
	_ = writeText(summary, report.FailedMarkdown(err))
}

func (c *reviewCommand) review(ctx context.Context, p *Process, s *settings) (*mirror.Result, error) {
	engine, err := s.commandEngine(p)
	if err != nil {
		return nil, err
	}
	paths := append(c.Paths, c.File...)
	r := mirror.Request{
		Strategy: "review", Question: cmp.Or(c.Question, unstatedPurpose), Context: c.Context, Depth: &c.Depth, ThreadID: c.ThreadID,
		Directory: c.Directory, Diff: c.Diff, Files: slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" }),
	}
	switch fromStdin := len(r.Files) < len(paths); {
	case fromStdin && c.Diff != "":
		return nil, usage("- and --diff each give a diff; pass one")
	case fromStdin, c.Diff == "-":
		if r.Diff, err = readDiff(ctx, p, &r); err != nil {
			return nil, err
		}
	case len(paths) == 0 && c.Diff == "":
		r.Diff = "HEAD"
		if holdsInput(p.Stdin) {
			r.Warnings = append(r.Warnings, "stdin was not read; to review a diff on it, run mirror-mcp review -")
		}
	}
	if err := r.Check(); err != nil {
		return nil, usageError{err}
	}
	call := mirror.Call{Request: r, Workspace: s.workspace(p, true), Progress: p.progress, Unabridged: true, Partial: true}
	if engine.Sources = engine.Sources.WithoutWorksheet(); !engine.Sources.ReachModel() {
		call.Progress = nil
	}
	result, err := engine.Reflect(ctx, call)
	if errors.Is(err, failure.ErrUnavailable) && !engine.Sources.ReachModel() {
		return nil, errNoModel(p, "review")
	}
	return result, err
}

// errNoModel names the sources that this machine has.
func errNoModel(p *Process, command string) error {
	has := "this machine has no agent program on PATH and no API key, so see mirror-mcp --help for the sources"
	if available := source.Available(p.Environ); available != nil {
		has = "this machine has " + strings.Join(available, ", ")
	}
	return failure.New(command+" needs a model", "pass --model, or set MIRROR_MODEL; %s", has)
}
