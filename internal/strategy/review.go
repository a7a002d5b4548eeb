package strategy

import (
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/review"
)

// reviewing has blind reviewers raise findings, which code places, a call merges, and more calls try to refute.
var reviewing = Strategy{
	Name:     "review",
	Summary:  "Find the faults in a change or in files: placed, counted and checked.",
	Needs:    [][]string{{"diff", "files", "answer"}},
	Material: material.ForReview,
	perDepth: review.ReviewersPerDepth,
	reflect:  runReview,
}

func runReview(r *run) Conclusion {
	result := review.Run(r.ForReview(), r.ask)
	c := Conclusion{
		Reflection: result.Reflection, Verdict: result.Verdict, Findings: result.Findings, Warnings: result.Warnings,
		Elsewhere: result.Elsewhere, Incomplete: result.Incomplete, Unreviewed: result.Unreviewed,
	}
	for _, gone := range result.Removed {
		if gone.Cause == finding.Refuted {
			c.step(model.Reply{Model: gone.By}, "Refuted: "+gone.Title+" ("+gone.Where()+")", gone.Reason)
		}
		if gone.ID != "" {
			c.Closed = append(c.Closed, finding.Closed{ID: gone.ID, Title: gone.Title, File: gone.File, State: gone.Cause, Reason: gone.Reason})
		}
	}
	return c
}

// ForReview returns the input as a review takes it.
func (in Input) ForReview() review.Input {
	return review.Input{
		Question: in.Question, Context: in.Context, Documents: in.Documents, Work: in.Work,
		Instructions: in.Instructions, Thread: in.Thread, Depth: in.Depth, Options: in.Review,
	}
}
