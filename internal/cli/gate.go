package cli

import (
	"cmp"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/report"
)

// gate is the flag that turns a verdict into an exit status.
type gate struct {
	FailOn *finding.Verdict `enum:"flawed,uncertain" placeholder:"VERDICT" help:"Exit with 3 on flawed, or on uncertain and flawed."`
}

func (g gate) check(r *mirror.Result) error {
	return report.Gate(r, *cmp.Or(g.FailOn, new(finding.Verdict)))
}
