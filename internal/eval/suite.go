// Package eval measures how well a model, behind each strategy, tells good work from bad.
//
// A [Suite] comes from a file or from a repository's fixes. A [Run] puts each of its cases to a strategy
// and to one plain call, and grades both by what is known of the case, never by a model's judgement.
package eval

import (
	"context"
	"fmt"
	"slices"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
)

// A Suite is work whose outcome is known.
type Suite struct {
	// strategy is what is measured.
	strategy string
	items    []item
	// noun is what an item is called.
	noun string
	// notes say what the figures cannot show.
	notes []string
}

// An item counts whole or not at all: a draft, a claim, or a bug with its mend.
type item struct {
	name  string
	cases []knownCase
}

// A knownCase is one thing to be judged.
type knownCase struct {
	request mirror.Request
	faulty  bool
	// target is a problem's right answer. A request with no draft is to get the model's own.
	target string
	// near has the lines on which a finding counts: those around the bug, or around its mend.
	near map[int]bool
	// past is set if the work is a file of an earlier commit.
	past *version
}

// draftStrategies are those that judge a draft, the default first.
var draftStrategies = []string{"calibrate", "verify", "refine"}

// Use picks another strategy for a suite of drafts.
func (s *Suite) Use(name string) error {
	switch {
	case s.ofDrafts() && !slices.Contains(draftStrategies, name):
		return fmt.Errorf("%q is not measured on drafts; use calibrate, verify or refine", name)
	case !s.ofDrafts() && name != s.strategy:
		return fmt.Errorf("only drafts have a choice; a %s is measured with %s", s.noun, s.strategy)
	}
	s.strategy = name
	return nil
}

// Limit keeps the first n items.
func (s *Suite) Limit(n int) { s.items = s.items[:min(n, len(s.items))] }

// calls returns the fewest and the most model calls that the strategy takes on a case.
func (s *Suite) calls(c *knownCase, panel int) (fewest, most int) {
	switch auditors := max(panel, 1); s.strategy {
	case "calibrate":
		return 5, 6
	case "verify":
		return 1, 5
	case "refine":
		return 1, 2
	case "audit":
		if len(c.request.Answer) > 4000 { // It is audited in sections.
			return auditors, 4 * auditors
		}
		return auditors, auditors
	}
	return 3, 20
}

func (s *Suite) ofDrafts() bool { return slices.Contains(draftStrategies, s.strategy) }

func (c *knownCase) needsDraft() bool { return c.request.Answer == "" && c.past == nil }

// open returns the call that shows a model the case, and what to do once it has been judged.
func (c *knownCase) open(ctx context.Context) (call mirror.Call, done func(), err error) {
	call = mirror.Call{Request: c.request, Unabridged: true}
	if c.past == nil {
		return call, func() {}, nil
	}
	done, err = c.past.open(ctx, &call)
	return call, done, err
}

// lands reports whether a finding that would stop a merge is on the lines that count.
func (c *knownCase) lands(f finding.Finding) bool {
	return f.Severity != finding.Low && c.near[f.Line]
}

func count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case noun == "fix":
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
