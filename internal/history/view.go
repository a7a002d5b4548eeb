package history

import (
	"slices"

	"github.com/toby/mirror-mcp/internal/finding"
)

// branchesFollowed is how many of the branches on which this work tree last stood may pass their findings on.
// One would lose those of a branch that is merged after a review of the branch that it goes into.
const branchesFollowed = 4

// A located record has its place in the code as it is now.
type located struct {
	*record
	body
	File string
	Line int
	// found is set if its quote is still there.
	found bool
}

// locate follows records through renames and moved lines.
func (c *code) locate(records ...*record) []*located {
	paths := make([]string, len(records))
	for i, r := range records {
		paths[i] = r.file()
	}
	c.read(paths...)
	all := make([]*located, len(records))
	for i, r := range records {
		l := &located{record: r, body: r.body(), File: r.file()}
		if c.file(l.File) == nil && r.state == finding.Open && (c.snapshot == nil || c.onDisk(l.File) == nil) {
			l.File = c.renamed(l.File, l.body)
		}
		l.Line, l.found = c.file(l.File).find(l.Quote, r.places[0].Line)
		all[i] = l
	}
	return all
}

func (h *History) finding(l *located) finding.Finding {
	f := finding.Finding{
		ID: l.id, State: l.state, Title: l.Title, Detail: l.Detail, Severity: l.Severity, File: h.nameOf(l.File), Line: l.Line, Quote: l.Quote,
		Reviewers: l.Reviewers, Status: l.Status, Reproduction: l.Reproduction, Reason: l.Reason,
	}
	f.FirstTitle, f.FirstDetail = l.firstWording()
	return f
}

// here returns one record for each finding of this branch, the newest first: every dismissal,
// the branch's own, and the open ones that have followed the code to it.
func (c *code) here(records []*record) (here []*record) {
	at := make(map[string]int, len(records))
	here = make([]*record, 0, len(records))
	var stood []string
	for _, r := range slices.Backward(records) {
		if r.branch != c.Branch && r.state != finding.Dismissed {
			if r.worktree == c.worktree && len(stood) < branchesFollowed && !slices.Contains(stood, r.branch) {
				stood = append(stood, r.branch)
			}
		} else if i, known := at[r.id]; !known {
			at[r.id], here = len(here), append(here, r)
		} else if r.state == finding.Dismissed && (here[i].state != finding.Dismissed || r.branch == c.Branch) {
			here[i] = r
		}
	}
	// What was closed here for want of its code is open again once a merge brings that.
	mayReturn := func(r *record) bool { return r.state == finding.Fixed && r.body().Gone }
	var offered []*record
	decided := map[string]bool{}
	for _, branch := range stood {
		for _, r := range slices.Backward(records) {
			if r.branch != branch || r.worktree != c.worktree || decided[r.id] {
				continue
			}
			decided[r.id] = true
			if i, known := at[r.id]; r.state == finding.Open && (!known || mayReturn(here[i])) {
				offered = append(offered, r)
			}
		}
	}
	for _, l := range c.locate(offered...) {
		if i, known := at[l.id]; l.found && known {
			here[i] = l.record
		} else if l.found {
			here = append(here, l.record)
		}
	}
	return here
}

// put makes a record this branch's, and the newest.
func (h *History) put(records []*record, r *record) []*record {
	return append(slices.DeleteFunc(records, func(old *record) bool { return old.id == r.id && old.branch == h.Branch }), h.own(r))
}

// own returns a record as this branch's and this work tree's.
func (h *History) own(r *record) *record {
	if r.branch == h.Branch && r.worktree == h.worktree {
		return r
	}
	own := *r
	own.branch, own.worktree, own.line = h.Branch, h.worktree, ""
	return &own
}

func only(records []*record, keep func(*record) bool) (kept []*record) {
	for _, r := range records {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func isOpen(r *record) bool { return r.state == finding.Open }

func isDismissed(r *record) bool { return r.state == finding.Dismissed }
