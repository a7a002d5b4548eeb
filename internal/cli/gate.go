package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
)

// A gate turns a verdict into an exit status.
type gate struct {
	FailOn *finding.Verdict `enum:"flawed,uncertain" placeholder:"VERDICT" help:"Exit with 3 on flawed, or on uncertain and flawed."`
}

var errFailOn = errors.New("--fail-on")

func (g gate) judge(r *mirror.Result) error {
	switch {
	case g.FailOn == nil, r.Verdict == finding.Holds:
	case r.Verdict == finding.Flawed, r.Verdict == *g.FailOn:
		return fmt.Errorf("%w: the verdict is %s", errFailOn, r.Verdict)
	case r.Verdict == "" && !nothingToReview(r.Metadata):
		return errors.New("--fail-on needs a verdict, and this result has none; use a model, and a strategy that gives one")
	}
	return nil
}

func nothingToReview(m mirror.Metadata) bool {
	return m.Source == mirror.NoSource && !slices.ContainsFunc(m.Skipped, func(s material.Skip) bool { return s.Reviewable })
}
