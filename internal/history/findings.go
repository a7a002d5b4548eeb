package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/text"
)

// MaxReasonBytes bounds the reason for a dismissal.
const MaxReasonBytes = 4000

// List returns this branch's open findings, the strongest first, and then if asked the closed ones, the latest first.
// Each is placed in its file as that lies on disk.
func (h *History) List(ctx context.Context, closed bool) ([]finding.Finding, error) {
	records, err := h.load()
	if err != nil {
		return nil, err
	}
	c := h.code(ctx, nil)
	records = c.here(records)
	open, severities := slices.DeleteFunc(c.locate(only(records, isOpen)...), c.carriedOff), []string{finding.High, finding.Medium, finding.Low}
	slices.SortFunc(open, func(a, b *located) int {
		return cmp.Or(slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity), strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.id, b.id))
	})
	listed := append(open, c.locate(only(records, func(r *record) bool { return closed && !isOpen(r) })...)...)
	findings := make([]finding.Finding, len(listed))
	for i, l := range listed {
		findings[i] = h.finding(l)
	}
	return findings, c.err
}

// Get returns one finding as this branch has it, or else as the branch that had it last does.
func (h *History) Get(ctx context.Context, id string) (finding.Finding, error) {
	records, err := h.load()
	if err != nil {
		return finding.Finding{}, err
	}
	l, err := h.get(ctx, records, id)
	if err != nil {
		return finding.Finding{}, err
	}
	return h.finding(l), nil
}

func (h *History) get(ctx context.Context, records []*record, id string) (*located, error) {
	if records = only(records, func(r *record) bool { return r.id == id }); records == nil {
		return nil, failure.New("there is no such finding", "no finding has the id %q; see mirror-mcp findings --all", text.Clip(id, 100))
	}
	c := h.code(ctx, nil)
	return c.locate(append(c.here(records), records[len(records)-1])[0])[0], c.err
}

// change applies an edit to the records, given one finding of them. It creates nothing for an unknown id.
func (h *History) change(ctx context.Context, id string, edit func([]*record, *located) []*record) error {
	if _, err := h.Get(ctx, id); err != nil {
		return err
	}
	return h.update(ctx, func(records []*record) ([]*record, error) {
		l, err := h.get(ctx, records, id)
		if err != nil {
			return nil, err
		}
		return edit(records, l), nil
	})
}

// Dismiss closes a finding on every branch, for a person's reason.
func (h *History) Dismiss(ctx context.Context, id, reason string) error {
	if strings.TrimSpace(reason) == "" || len(reason) > MaxReasonBytes {
		return failure.New("a dismissal needs a reason", "say why the finding is wrong, in at most %d bytes", MaxReasonBytes).Because(failure.ErrInvalid)
	}
	return h.change(ctx, id, func(records []*record, l *located) []*record { return restate(records, l, finding.Dismissed, reason) })
}

// Reopen undoes a dismissal on every branch, or opens a finding that was closed on this one.
func (h *History) Reopen(ctx context.Context, id string) error {
	return h.change(ctx, id, func(records []*record, l *located) []*record {
		if records = restate(records, l, finding.Open, ""); l.found && l.branch != h.Branch {
			records = h.put(records, records[len(records)-1])
		}
		return records
	})
}

// restate gives a state to a finding's record, and to those that are open or dismissed on other branches. They become the newest.
func restate(records []*record, l *located, state, reason string) []*record {
	elsewhere := func(r *record) bool {
		return r.id == l.id && r.branch != l.branch && (isOpen(r) || r.state == finding.Dismissed)
	}
	changed := append(only(records, elsewhere), l.record)
	records = slices.DeleteFunc(records, func(r *record) bool { return elsewhere(r) || r.id == l.id && r.branch == l.branch })
	for _, r := range changed {
		b := r.body()
		b.Reason, b.Gone = reason, false
		records = append(records, r.with(state, b))
	}
	return records
}

// Update stores what a run of its script made of a finding from [History.Get]: its Status and Reproduction,
// and its State and Reason, so that it can be closed as fixed. A dismissal stays.
func (h *History) Update(ctx context.Context, f finding.Finding) error {
	return h.change(ctx, f.ID, func(records []*record, l *located) []*record {
		l.Status, l.Reproduction = f.Status, f.Reproduction
		if l.state == finding.Dismissed || f.State == finding.Dismissed { // Someone may have decided since.
			f.State, f.Reason = l.state, l.Reason
		}
		l.Reason, l.Gone = f.Reason, f.State == finding.Fixed && !l.found
		return h.put(records, l.with(f.State, l.body))
	})
}
