package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/history"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/text"
)

type findingsCommand struct {
	List    listFindingsCommand `cmd:"" default:"withargs" help:"List this branch's open findings. This is the default."`
	Show    showFindingCommand  `cmd:"" help:"Print one finding whole."`
	Prove   proveCommand        `cmd:"" help:"Run a finding's script in the sandbox, on the code as it is now. A model writes one if it has none."`
	Dismiss dismissCommand      `cmd:"" help:"Close a wrong finding, on every branch."`
	Reopen  reopenCommand       `cmd:"" help:"Open a finding that was dismissed or closed."`
}

type (
	listFindingsCommand struct {
		All  bool `help:"List the closed findings too."`
		JSON bool `help:"Print the findings as a JSON array."`
	}
	showFindingCommand struct {
		ID   string `arg:"" help:"The finding's id."`
		JSON bool   `help:"Print the finding as JSON."`
	}
	dismissCommand struct {
		ID     idBeforeText `arg:"" help:"The finding's id."`
		Reason []string     `arg:"" sep:"none" help:"Why it is wrong. A review that holds it back shows this."`
	}
	reopenCommand struct {
		ID string `arg:"" help:"The finding's id."`
	}
)

func (c *listFindingsCommand) Run(ctx context.Context, p *Process, s *settings) error {
	h, err := s.openHistory(ctx, p)
	if err != nil {
		return err
	}
	findings, err := h.List(ctx, c.All)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return writeJSON(p.Stdout, findings)
	case len(findings) == 0:
		fmt.Fprintln(p.Stderr, "no open findings")
	}
	var out strings.Builder
	for _, f := range findings {
		out.WriteString(findingLine(f))
	}
	_, err = io.WriteString(p.Stdout, report.Printable(out.String()))
	return err
}

// findingLine returns a finding as a row of a list.
func findingLine(f finding.Finding) string {
	line := fmt.Sprintf("%s  %-9s  %-6s  %s: %s", f.ID, f.State, f.Severity, text.OneLine(f.Where(), 400), text.OneLine(f.Title, 200))
	if f.Reason != "" {
		line += " (" + text.OneLine(f.Reason, 200) + ")"
	}
	return line + "\n"
}

func writeJSON(w io.Writer, value any) error {
	data, _ := json.Marshal(value) // Findings hold only what JSON can.
	return report.WriteJSON(w, data)
}

func (c *showFindingCommand) Run(ctx context.Context, p *Process, s *settings) error {
	h, err := s.openHistory(ctx, p)
	if err != nil {
		return err
	}
	f, err := h.Get(ctx, c.ID)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return writeJSON(p.Stdout, f)
	}
	return p.printer().Finding(f)
}

func (c *dismissCommand) Run(ctx context.Context, p *Process, s *settings) error {
	if len(c.Reason) > 1 && strings.HasPrefix(c.Reason[0], "--") {
		return usage("what follows the id is the reason; put it in quotes, and any flag after it")
	}
	id := string(c.ID)
	return decide(ctx, p, s, id, func(h *history.History) error { return h.Dismiss(ctx, id, strings.Join(c.Reason, " ")) })
}

// An idBeforeText is an argument after which the next is text, even if it looks like a flag.
type idBeforeText string

func (id *idBeforeText) Decode(ctx *kong.DecodeContext) error {
	if err := ctx.Scan.PopValueInto("id", id); err != nil {
		return err
	}
	if next := ctx.Scan.Peek(); !next.IsEOL() && next.Value != "--" {
		ctx.Scan.PushTyped(ctx.Scan.Pop().Value, kong.PositionalArgumentToken)
	}
	return nil
}

func (c *reopenCommand) Run(ctx context.Context, p *Process, s *settings) error {
	return decide(ctx, p, s, c.ID, func(h *history.History) error { return h.Reopen(ctx, c.ID) })
}

// decide stores a decision on a finding, and prints how that now stands.
func decide(ctx context.Context, p *Process, s *settings, id string, store func(*history.History) error) error {
	h, err := s.openHistory(ctx, p)
	if err != nil {
		return err
	}
	if err := store(h); errors.Is(err, history.ErrUnwritable) {
		return fmt.Errorf("%w; check the disk and the folder's permissions. If you are an agent in a sandbox, do not work around this: give the user this same command to run in their own terminal", err)
	} else if err != nil {
		return err
	}
	f, err := h.Get(ctx, id)
	if err == nil {
		_, err = io.WriteString(p.Stdout, report.Printable(findingLine(f)))
	}
	return err
}
