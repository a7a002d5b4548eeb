package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/report"
)

// gate is the flag that turns a verdict into an exit status.
type gate struct {
	FailOn *finding.Verdict `enum:"flawed,uncertain" placeholder:"VERDICT" help:"Exit with 3 on flawed, or on uncertain and flawed."`
}

// check returns why a result that has been printed earns no exit status of 0.
func (g gate) check(ctx context.Context, r *mirror.Result) error {
	if ctx.Err() != nil {
		return errors.New("interrupted, so that is only what had been found by then")
	}
	return report.Gate(r, *cmp.Or(g.FailOn, new(finding.Verdict)))
}
