package mirror

// This file charges a reflection to the budget in its context, if there is one.

import (
	"context"

	"github.com/toby/mirror-mcp/internal/budget"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/text"
)

const (
	// callBytes is what a model call holds besides its text: mostly a goroutine's stack.
	callBytes = 16 << 10
	// replyCopies is how often a reply is in memory by the time that it is in a result.
	replyCopies = 4
)

// Weight returns the memory that the request's text comes to: itself, and the copy in which quotations are looked up.
func (r Request) Weight() int { return 2*(r.size()+len(r.Diff)) + 16*len(r.Files) }

// readWithinBudget reads the material. What finds no room is dropped, and read again when there is some.
func (e *Engine) readWithinBudget(ctx context.Context, call Call) (work *material.Material, err error) {
	if !call.NeedsRoot() {
		return e.read(ctx, call)
	}
	share := budget.From(ctx)
	for held := 0; ; {
		if err := share.InTurn(ctx, func() { work, err = e.read(ctx, call) }); err != nil {
			return nil, err
		}
		if err != nil {
			return nil, err
		}
		lacking := work.Weight() - held
		if share.Take(lacking, budget.Reading) == nil {
			return work, nil
		}
		work, held = nil, held+lacking
		if err := share.Wait(ctx, lacking, budget.Reading); err != nil {
			return nil, err
		}
	}
}

// A project makes a review's look-ups, each in its turn.
type project struct {
	ctx  context.Context
	work *material.Material
}

func (p project) LookUp(needs []string, shown []text.Document) (found []material.Found) {
	_ = budget.From(p.ctx).InTurn(p.ctx, func() { found = p.work.LookUp(p.ctx, needs, shown) }) // Once ctx has ended, no model is asked.
	return found
}

func (p project) File(name string, line int) (d text.Document, ok bool) {
	_ = budget.From(p.ctx).InTurn(p.ctx, func() { d, ok = p.work.File(p.ctx, name, line) })
	return d, ok
}

// charged is a source whose calls wait for room, and whose replies count.
type charged struct {
	source model.Source
	// work grows by look-ups. weight is what it has been charged for.
	work   *material.Material
	weight int
}

func (c *charged) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	share, calls, weight := budget.From(ctx), len(prompts)*callBytes, c.work.Weight()
	if share.Wait(ctx, calls+weight-c.weight, budget.Asking) != nil {
		return model.Failed(len(prompts), budget.ErrFull)
	}
	defer share.Give(calls)
	c.weight = weight
	round := c.source.Ask(ctx, prompts)
	for _, o := range round.Outcomes {
		if share.Take(replyCopies*len(o.Text), budget.Finishing) != nil {
			return model.Failed(len(prompts), budget.ErrFull)
		}
	}
	return round
}
