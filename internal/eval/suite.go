// Package eval measures how well a model, behind each strategy, tells good work from bad.
//
// A [Suite] comes from a file or from a repository's fixes. A [Run] puts each of its cases to a strategy
// and to one plain call, and grades both by what is known of the case, never by a model's judgement.
package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/review"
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

// An item counts whole or not at all: a draft, a claim, or a bug with its fix.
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
	// near has the lines of file on which a finding counts: those around the bug, or around its fix.
	near map[int]bool
	file string
	// past is set if the work is from a repository.
	past past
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
func (s *Suite) calls(c *knownCase, e *mirror.Engine) (fewest, most int) {
	switch auditors := max(len(e.Sources.Panel), 1); s.strategy {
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
	work := new(material.Material)
	work.Cut(c.request.Answer, e.PartSize, review.PartsPerDepth)
	return review.Calls(e.Reviewers, max(len(work.Parts), 1), e.Sandbox.Reproduce && c.past != nil)
}

func (s *Suite) ofDrafts() bool { return slices.Contains(draftStrategies, s.strategy) }

// allNotes adds to the notes which commits stand for which fixes, so that they can be checked.
func (s *Suite) allNotes() []string {
	var origins []string
	for _, it := range s.items {
		if c, ok := it.cases[0].past.(*commit); ok {
			origins = append(origins, c.change.To[:8]+" for "+it.name)
		}
	}
	if origins == nil {
		return s.notes
	}
	note := "Reviewed in the commit that brought the fixed lines in: " + strings.Join(origins, ", ") + "."
	if others := len(s.items) - len(origins); others > 0 {
		note += fmt.Sprintf(" Reviewed in the file before the fix: %d more.", others)
	}
	return append([]string{note}, s.notes...)
}

func (c *knownCase) needsDraft() bool { return c.request.Answer == "" && c.past == nil }

// key is the same for two cases that may share a call.
func (c *knownCase) key(s *Suite) [3]string {
	switch r := c.request; {
	case c.past != nil:
		return [3]string{c.past.key()}
	case s.ofDrafts(): // Some calls are blind to the draft.
		return [3]string{r.Question, r.Context}
	default:
		return [3]string{r.Question, r.Context, r.Answer}
	}
}

// open returns the call that shows a model the case, and what to do once it has been judged.
func (c *knownCase) open() (call mirror.Call, done func(), err error) {
	call = mirror.Call{Request: c.request, Unabridged: true}
	if c.past == nil {
		return call, func() {}, nil
	}
	done, err = c.past.open(&call)
	return call, done, err
}

// lands reports whether a finding that would stop a merge is on the lines that count.
func (c *knownCase) lands(f finding.Finding) bool {
	return f.Serious() && f.File == c.file && c.near[f.Line]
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
