package cli

import (
	"context"
	"errors"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/mirror"
)

type proveCommand struct {
	ID   string `arg:"" help:"The finding's id."`
	JSON bool   `help:"Print the finding as JSON."`
}

func (c *proveCommand) Run(ctx context.Context, p *Process, s *settings) error {
	h, err := s.openHistory(ctx, p)
	if err != nil {
		return err
	}
	f, err := h.Get(ctx, c.ID)
	if err != nil {
		return err
	}
	engine, err := s.commandEngine(p)
	if err != nil {
		return err
	}
	engine.Sources = engine.Sources.WithoutWorksheet()
	f, metadata, err := engine.Prove(ctx, mirror.Call{Workspace: s.workspace(p, true), Progress: p.progress}, f)
	if errors.Is(err, failure.ErrUnavailable) && !engine.Sources.ReachModel() {
		return errNoModel(p, "writing a script")
	}
	if err != nil {
		return err
	}
	unkept := h.Update(ctx, f) // What it showed is printed all the same.
	if c.JSON {
		err = writeJSON(p.Stdout, f)
	} else {
		err = p.printer().Finding(f)
	}
	if metadata.ModelCalls > 0 {
		p.printer().Cost(metadata)
	}
	return errors.Join(err, unkept)
}
