package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/toby/mirror-mcp/internal/budget"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/history"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/source"
)

// History says where findings are kept.
type History = history.Setting

// Recall says which of the history's open findings a call checks again. Those whose file, or one that
// was looked up for them, has changed always are. At its zero value, so are all in the reviewed files.
type Recall struct {
	// OnlyChanged lets the others in the reviewed files wait.
	OnlyChanged bool
	// Due are the ids of more to check, wherever they lie.
	Due []string
}

// Memory is what a review was told of the history, which must not shift between its round trips.
type Memory struct {
	// Branch is empty until the history has been read.
	Branch string             `json:",omitempty"`
	Kept   []history.Recalled `json:",omitempty"`
	// Files are those outside the work whose findings have been added to Kept. The first Bearing were there from the start.
	Files   []string `json:",omitempty"`
	Bearing int      `json:",omitempty"`
	// Failure, if set, is why the review goes on without the history.
	Failure string `json:",omitempty"`
}

// recall returns the history's findings that bear on a review.
func (r *reflection) recall() (kept []finding.Kept) {
	m := &r.state.Memory
	h, err := r.History.Open(r.reading, r.work.Repo, r.work.Root)
	if !m.went(err) || h == nil {
		return nil
	}
	// It is written after Ctrl-C and the deadline too.
	r.history = h.Review(context.WithoutCancel(r.reading), r.work)
	if m.Branch != "" {
		h.Branch = m.Branch
	} else {
		due := func(id string, reviewed bool) bool {
			return reviewed && !r.call.Recall.OnlyChanged || slices.Contains(r.call.Recall.Due, id)
		}
		_ = budget.From(r.reading).InTurn(r.reading, func() { m.Kept, err = r.history.Recall(due) }) // Once it has ended, no model is asked.
		if m.Branch, m.Bearing = h.Branch, len(m.Kept); !m.went(err) {
			return nil
		}
	}
	room := maxReadAgain * r.call.depth()
	for _, k := range m.Kept[:m.Bearing] {
		for _, p := range k.Places[1:] {
			if !k.Due || room == 0 {
				break
			}
			if d, ok := (project{r.reading, r.work}).File(p.File, p.Line); ok {
				k.LookedUp, room = append(k.LookedUp, material.Excerpt(d, p.Line)), room-1
			}
		}
		kept = append(kept, k.Kept)
	}
	return kept
}

// maxReadAgain bounds, for each unit of depth, the look-ups of earlier reviews that are made again. A check can ask for the rest.
const maxReadAgain = 16

// recallIn returns the history's findings in a file, besides those that recall gave.
func (r *reflection) recallIn(file string) (kept []finding.Kept) {
	m := &r.state.Memory
	if r.history == nil || m.Failure != "" {
		return nil
	}
	if !slices.Contains(m.Files, file) {
		more, err := r.history.RecallIn(file)
		if !m.went(err) {
			return nil
		}
		known := func(k history.Recalled) bool {
			return slices.ContainsFunc(m.Kept, func(other history.Recalled) bool { return other.ID == k.ID })
		}
		m.Files, m.Kept = append(m.Files, file), append(m.Kept, slices.DeleteFunc(more, known)...)
	}
	for _, k := range m.Kept[m.Bearing:] {
		if k.File == file {
			kept = append(kept, k.Kept)
		}
	}
	return kept
}

// went notes a failure, and reports whether there has been none.
func (m *Memory) went(err error) bool {
	if errors.Is(err, history.ErrUnwritable) {
		err = fmt.Errorf("%w; fix that, or pass another folder or off as --history", err)
	}
	if err != nil && m.Failure == "" {
		m.Failure = err.Error()
	}
	return m.Failure == ""
}

// remember stores what a review made of the findings, and gives the new ones their ids.
func (r *reflection) remember(result *Result) {
	m := &r.state.Memory
	if r.history != nil && m.Failure == "" && result.Metadata.Source != source.Guided {
		open, err := r.history.Remember(history.Outcome{Recalled: m.Kept, Open: slices.Concat(result.Findings, result.Elsewhere), Closed: result.Closed})
		m.went(err)
		for i, f := range open {
			if f.State == finding.Dismissed {
				open[i].State = finding.Open
				result.Metadata.warn("finding " + f.ID + " was dismissed while this review ran, and stays so; the verdict still counts it")
			}
		}
		copy(result.Elsewhere, open[copy(result.Findings, open):])
	}
	if m.Failure != "" {
		result.Metadata.warn("this review's findings are not kept: " + m.Failure)
	}
}
