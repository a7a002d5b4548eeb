package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/report"
)

// gate is the flags that turn a verdict into an exit status.
type gate struct {
	FailOn     *finding.Verdict `enum:"flawed,uncertain" placeholder:"VERDICT" help:"Exit with 3 on flawed, or on uncertain and flawed."`
	AllowEmpty bool             `setting:"" help:"Take no change at all for a success, with no verdict."`
}

// excuses reports whether a failure is only that there was no change, and that is allowed.
func (g gate) excuses(err error) bool { return g.AllowEmpty && errors.Is(err, material.ErrNoChange) }

// check returns why a result that has been printed earns no exit status of 0.
func (g gate) check(ctx context.Context, r *mirror.Result) error {
	if ctx.Err() != nil {
		return errors.New("interrupted, so that is only what had been found by then")
	}
	return report.Gate(r, *cmp.Or(g.FailOn, new(finding.Verdict)))
}
