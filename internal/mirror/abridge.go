package mirror

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/text"
)

const (
	// maxResultBytes is what a result may take of the caller's context, for each unit of depth.
	maxResultBytes = 8000
	// maxListedBytes is what the list of paths read may take of that, and the list of those skipped too.
	maxListedBytes = 1200
)

// abridge ends each long list in a count.
func (m *Metadata) abridge() {
	if n := fitting(m.Read, maxListedBytes); n < len(m.Read) {
		m.Read = append(m.Read[:n:n], fmt.Sprintf("and %d more", len(m.Read)-n))
	}
	if n := fitting(m.Skipped, maxListedBytes); n < len(m.Skipped) {
		m.Skipped = append(m.Skipped[:n:n], material.Skip{Path: fmt.Sprintf("and %d more", len(m.Skipped)-n), Reason: "too many to list"})
	}
}

// fitting returns how many of the first items fit in so many bytes of JSON.
func fitting[T any](items []T, room int) int {
	for i, item := range items {
		if room -= len(encode(item)) + 1; room < 0 {
			return i
		}
	}
	return len(items)
}

// abridge makes the result fit, besides its revised answer. It shortens the texts, and only then the lists.
func (r *Result) abridge(limit int) {
	full := *r
	limit += len(encode(r.RevisedAnswer))
	const leastRoom = 120
	for room, items := limit/8, max(len(r.Findings), len(r.Closed), len(r.Claims), len(r.Steps)); len(r.JSON()) > limit && items >= 0; {
		*r = full.clipped(room, items)
		if room > leastRoom {
			room = room * 3 / 4
		} else {
			items = items*7/8 - 1 + min(items/8, 1)
		}
	}
}

// clipped returns a copy whose texts each have room in proportion to their worth, and whose lists have at most so many items.
func (r Result) clipped(room, items int) Result {
	warning := "texts were shortened at […] to keep the result small; set max_tokens to get them whole"
	if left := max(len(r.Findings)-items, 0) + max(len(r.Closed)-items, 0) + max(len(r.Claims)-items, 0) + max(len(r.Steps)-items, 0); left > 0 {
		warning += fmt.Sprintf(", and the last %d items of its lists", left)
	}
	r.Metadata.Warnings = append(slices.Clone(r.Metadata.Warnings), warning)
	for i, w := range r.Metadata.Warnings {
		r.Metadata.Warnings[i] = text.Clip(w, 3*room)
	}
	r.Reflection = text.Clip(r.Reflection, 8*room)
	r.Steps = slices.Clone(r.Steps[:min(len(r.Steps), items)])
	for i, step := range r.Steps {
		r.Steps[i].Question, r.Steps[i].Answer = text.Clip(step.Question, room/2), text.Clip(step.Answer, room/2)
	}
	r.Findings = slices.Clone(r.Findings[:min(len(r.Findings), items)])
	for i, f := range r.Findings {
		r.Findings[i].Title, r.Findings[i].Detail, r.Findings[i].Quote = text.Clip(f.Title, room), text.Clip(f.Detail, 2*room), start(f.Quote, room)
		if f.Reproduction != nil {
			run := *f.Reproduction
			run.Script, run.Output = text.Clip(run.Script, 4*room), text.Clip(run.Output, room)
			r.Findings[i].Reproduction = &run
		}
	}
	r.Closed = slices.Clone(r.Closed[:min(len(r.Closed), items)])
	for i, c := range r.Closed {
		r.Closed[i].Title, r.Closed[i].Reason = text.Clip(c.Title, room), text.Clip(c.Reason, room)
	}
	if len(r.Claims) > items {
		r.Claims = strategy.WorstFirst(r.Claims)[:items]
	}
	r.Claims = slices.Clone(r.Claims)
	for i, c := range r.Claims {
		r.Claims[i].Claim, r.Claims[i].Quote = text.Clip(c.Claim, room), start(c.Quote, room)
	}
	return r
}

// start shortens a quote from its end, so that it is still in the text.
func start(quote string, limit int) string {
	return strings.ToValidUTF8(quote[:min(len(quote), limit)], "")
}
