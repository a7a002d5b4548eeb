package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/toby/mirror-mcp/internal/eval"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/text"
)

type evalCommand struct {
	File     string `arg:"" optional:"" help:"JSON Lines of drafts, claims or bugs, whose outcome is known."`
	Git      *int   `placeholder:"N" help:"Review this repository's last N small fixes, each in the commit that brought its fault in, in place of a file."`
	Strategy string `placeholder:"NAME" help:"For drafts: calibrate (the default), verify or refine."`
	Items    *int   `short:"n" placeholder:"N" help:"Use only the first N items."`
	Record   string `placeholder:"FILE" help:"Keep each reply in this file. A second run asks only for what it lacks."`
	JSON     bool   `name:"json" help:"Print the figures as JSON."`
	Chart    string `placeholder:"FILE" help:"Draw the figures in this SVG file too."`
}

func (c *evalCommand) Run(ctx context.Context, p *Process, s *settings) error {
	switch {
	case (c.File == "") == (c.Git == nil):
		return usage("eval takes either a file of known cases, or --git N for this repository's last N fixes")
	case c.Git != nil && *c.Git < 1, c.Items != nil && *c.Items < 1:
		return usage("--git and -n take a whole number from 1")
	case c.Chart != "" && (isFolder(c.Chart) || !isFolder(filepath.Dir(c.Chart))):
		return usage("--chart: %q is no file in a folder that exists", c.Chart)
	}
	engine, err := s.commandEngine(p)
	if err != nil {
		return err
	}
	engine.History.InRepository = false
	suite, err := c.suite(ctx, p, s, engine)
	if err != nil {
		return err
	}
	if engine.Sources = engine.Sources.WithoutWorksheet(); !engine.Sources.ReachModel() {
		return errNoModel(p, "eval")
	}
	record, err := eval.OpenRecord(c.Record, s.Command)
	if err != nil {
		return usage("--record: %w", err)
	}
	defer record.Close()

	run := eval.Run{Engine: *engine, Suite: suite, Record: record, Concurrency: s.Concurrency}
	run.Progress = func(line string) { fmt.Fprintln(p.Stderr, report.Printable(line)) }
	table, err := run.Measure(ctx)
	if table == nil {
		return err
	}
	return errors.Join(err, c.print(p, table))
}

func (c *evalCommand) suite(ctx context.Context, p *Process, s *settings, engine *mirror.Engine) (suite *eval.Suite, err error) {
	if c.Git != nil {
		suite, err = eval.Fixes(ctx, s.workspace(p, true), engine, *c.Git)
	} else if suite, err = readSuite(p, c.File); err != nil {
		err = usageError{err}
	}
	if err != nil {
		return nil, err
	}
	if c.Strategy != "" {
		if err := suite.Use(strings.ToLower(c.Strategy)); err != nil {
			return nil, usage("--strategy: %w", err)
		}
	}
	if c.Items != nil {
		suite.Limit(*c.Items)
	}
	return suite, nil
}

func readSuite(p *Process, name string) (*eval.Suite, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, model.MaxMessageBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > model.MaxMessageBytes {
		return nil, fmt.Errorf("%s is over the limit of 32 MiB; keep the lines that you will run", name)
	}
	s, warning := text.Decode(name, data)
	if text.IsBinary(s) {
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
	}
	if warning != "" {
		fmt.Fprintln(p.Stderr, "warning:", report.Printable(warning))
	}
	return eval.Parse(name, s)
}

func (c *evalCommand) print(p *Process, table *eval.Table) (err error) {
	if c.JSON {
		data, _ := json.Marshal(table) // It holds only what JSON can.
		err = report.WriteJSON(p.Stdout, data)
	} else {
		err = writeText(p.Stdout, report.Printable(table.String()))
	}
	if c.Chart != "" {
		err = errors.Join(err, os.WriteFile(c.Chart, table.Chart(), 0o644))
	}
	return err
}
