package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/strategy"
)

// ErrFailOn marks a verdict that the gate is set to stop.
var ErrFailOn = errors.New("--fail-on")

// Gate returns why a result may not pass --fail-on, whose value is empty if it was not given.
func Gate(r *mirror.Result, failOn finding.Verdict) error {
	switch {
	case failOn == "", r.Verdict == finding.Holds:
	case r.Verdict == finding.Flawed, r.Verdict == failOn:
		return fmt.Errorf("%w: the verdict is %s", ErrFailOn, r.Verdict)
	case r.Metadata.Incomplete:
		return errors.New("--fail-on needs a whole review, and this one was cut short; see its warnings, and run it again")
	case r.Verdict == "" && !nothingToReview(r.Metadata):
		return errors.New("--fail-on needs a verdict, and this result has none; use a model, and a strategy that gives one")
	}
	return nil
}

// NoChange returns the result of the named strategy, or of the default one, on an empty diff. It passes any gate.
func NoChange(name string) *mirror.Result {
	return &mirror.Result{
		Conclusion: strategy.Conclusion{Reflection: "There is no change, so nothing was reviewed and there is no verdict."},
		Metadata:   mirror.Metadata{Source: mirror.NoSource, Strategy: cmp.Or(strings.ToLower(name), strategy.Default)},
	}
}

func nothingToReview(m mirror.Metadata) bool {
	return m.Source == mirror.NoSource && !slices.ContainsFunc(m.Skipped, func(s material.Skip) bool { return s.Reviewable })
}
