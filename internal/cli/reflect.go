package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/model"
)

// reflectCommand has a flag for each of the tool's arguments that is not a setting too.
type reflectCommand struct {
	Question    string `arg:"" help:"What to reflect on, or the problem being solved."`
	Context     string `xor:"context" placeholder:"TEXT" help:"Facts and evidence that the question needs."`
	ContextFile string `xor:"context" placeholder:"FILE" help:"Read the context from a file; - is stdin."`
	Answer      string `xor:"answer" placeholder:"TEXT" help:"The draft under review."`
	AnswerFile  string `xor:"answer" placeholder:"FILE" help:"Read the draft from a file; - is stdin."`
	UserPrompt  string `placeholder:"TEXT" help:"Replaces the default instructions."`
	Strategy    string `placeholder:"NAME" help:"One of ${strategies}; the first is the default."`
	Depth       int    `default:"1" help:"How far the strategy goes, 1 to 4."`
	ThreadID    string `placeholder:"ID" help:"Continue this thread of --store."`
	JSON        bool   `name:"json" help:"Print the tool's JSON result."`
}

func (c *reflectCommand) Run(ctx context.Context, p *Process, s *settings) error {
	result, err := c.reflect(ctx, p, s)
	switch {
	case err != nil && c.JSON:
		fmt.Fprintf(p.Stdout, "%s\n", mirror.JSON(model.AsFailure(err)))
	case err != nil:
	case c.JSON:
		_, err = fmt.Fprintf(p.Stdout, "%s\n", mirror.JSON(result))
	default:
		err = printResult(p, result)
	}
	return err
}

func (c *reflectCommand) reflect(ctx context.Context, p *Process, s *settings) (*mirror.Result, error) {
	engine, err := s.engine(p)
	if err != nil {
		return nil, err
	}
	if !s.storeOutlivesProcess() {
		engine.Store = nil
	}
	if s.LogLevel > slog.LevelDebug { // The output says all that the log would.
		engine.Log = slog.New(slog.DiscardHandler)
	}
	request, err := c.request(ctx, p)
	if err != nil {
		return nil, usageError{err}
	}
	return engine.Reflect(ctx, mirror.Call{
		Request:  request,
		Progress: func(step string) { fmt.Fprintln(p.Stderr, step+"...") },
	})
}

func (c *reflectCommand) request(ctx context.Context, p *Process) (r mirror.Request, err error) {
	r = mirror.Request{
		Question:   c.Question,
		Context:    c.Context,
		Answer:     c.Answer,
		UserPrompt: c.UserPrompt,
		Strategy:   c.Strategy,
		Depth:      &c.Depth,
		ThreadID:   c.ThreadID,
	}
	if c.ContextFile == "-" && c.AnswerFile == "-" {
		return r, errors.New("only one of --context-file and --answer-file can read stdin")
	}
	for _, file := range []struct {
		flag, name string
		text       *string
	}{{"--context-file", c.ContextFile, &r.Context}, {"--answer-file", c.AnswerFile, &r.Answer}} {
		if file.name == "" {
			continue
		}
		if *file.text, err = readText(ctx, file.name, p.Stdin); err != nil {
			return r, fmt.Errorf("%s: %w", file.flag, err)
		}
		if strings.TrimSpace(*file.text) == "" {
			r.Warnings = append(r.Warnings, file.flag+" is empty")
		}
	}
	return r, r.Check()
}
