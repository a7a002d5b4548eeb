package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/text"
)

// reflectCommand has a flag for each of the tool's arguments that is not a setting too.
type reflectCommand struct {
	mirror.Request
	ContextFile []string `xor:"context" sep:"none" placeholder:"FILE" help:"Read the context from a file; - is stdin. May be repeated."`
	AnswerFile  string   `xor:"answer" placeholder:"FILE" help:"Read the draft from a file; - is stdin."`
	gate
	JSON bool `name:"json" help:"Print the tool's JSON result."`
}

func (c *reflectCommand) Run(ctx context.Context, p *Process, s *settings) error {
	result, err := c.reflect(ctx, p, s)
	if c.excuses(err) {
		result, err = report.NoChange(c.Strategy), nil
	}
	switch {
	case err != nil && c.JSON:
		_ = report.WriteJSON(p.Stdout, mirror.FailureJSON(err)) // The failure itself is the one to report.
	case err != nil:
	case c.JSON:
		err = report.WriteJSON(p.Stdout, result.JSON())
		p.printer().Cost(result.Metadata)
	default:
		err = p.printer().Result(result)
	}
	if err != nil {
		return err
	}
	return c.check(ctx, result)
}

func (c *reflectCommand) reflect(ctx context.Context, p *Process, s *settings) (*mirror.Result, error) {
	engine, err := s.commandEngine(p)
	if err != nil {
		return nil, err
	}
	if err := c.readFiles(ctx, p); err != nil {
		return nil, usageError{err}
	}
	if err := c.Check(); err != nil {
		return nil, usageError{err}
	}
	return engine.Reflect(ctx, mirror.Call{Request: c.Request, Workspace: s.workspace(p, true), Progress: p.progress, Unabridged: !c.JSON, Partial: true})
}

// readFiles fills in the request from --context-file and --answer-file.
func (c *reflectCommand) readFiles(ctx context.Context, p *Process) (err error) {
	c.ContextFile = slices.DeleteFunc(c.ContextFile, func(file string) bool { return file == "" })
	files := append(slices.Clone(c.ContextFile), c.AnswerFile, c.Diff)
	switch first := slices.Index(files, "-"); {
	case first >= 0 && slices.Contains(files[first+1:], "-"):
		return errors.New("only one of --context-file, --answer-file and --diff can read stdin")
	case first < 0 && !slices.Contains(files, "/dev/stdin") && holdsInput(p.Stdin):
		c.Warnings = append(c.Warnings, "stdin was not read; to use it, add --context-file - or --answer-file -")
	}
	read := func(flag, file string) (string, error) {
		text, warning, err := readText(ctx, file, p.Stdin)
		if err != nil {
			return "", fmt.Errorf("%s: %w", flag, err)
		}
		if strings.TrimSpace(text) == "" {
			warning = flag + " is empty: " + displayName(file)
		}
		if warning != "" {
			c.Warnings = append(c.Warnings, warning)
		}
		return text, nil
	}
	for _, file := range c.ContextFile {
		s, err := read("--context-file", file)
		if err != nil {
			return err
		}
		if len(c.ContextFile) == 1 {
			c.Context = s
		} else {
			c.Documents = append(c.Documents, text.Document{Path: displayName(file), Text: s})
		}
	}
	if c.Diff == "-" {
		if c.Diff, err = readDiff(ctx, p, &c.Request); err != nil {
			return err
		}
	}
	if c.AnswerFile != "" {
		c.Answer, err = read("--answer-file", c.AnswerFile)
	}
	return err
}
