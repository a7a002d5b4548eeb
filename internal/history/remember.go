package history

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/toby/mirror-mcp/internal/finding"
)

// maxLookedUp bounds the files besides its own that a finding waits on.
const maxLookedUp = 6

// An Outcome is what a review made of the findings.
type Outcome struct {
	// Recalled is all that it was given.
	Recalled []Recalled
	// Open are those that stand, and Closed those that do not.
	Open   []finding.Finding
	Closed []finding.Closed
}

// Remember stores an outcome on top of what other writers have done meanwhile. It returns the open findings,
// each with its id, state and first wording. The state is [finding.Dismissed] if that came during the review.
func (r *Review) Remember(o Outcome) ([]finding.Finding, error) {
	known, err := r.records()
	inFile := func(f finding.Finding) bool { return f.File != "" }
	if err != nil || !r.current || !slices.ContainsFunc(o.Open, inFile) && len(o.Closed) == 0 && !slices.ContainsFunc(known, isOpen) {
		return o.Open, err
	}
	var paths []string
	for _, f := range o.Open {
		for _, p := range r.placesOf(f) {
			paths = append(paths, p.File)
		}
	}
	r.list(paths...) // Other writers need not wait for git.
	open := slices.Clone(o.Open)
	err = r.update(r.ctx, func(records []*record) ([]*record, error) {
		w := writing{Review: r, records: r.standHere(records), recalled: map[string]Recalled{}, taken: map[string]bool{}}
		for _, k := range o.Recalled {
			w.recalled[k.ID] = k
		}
		for _, f := range open {
			w.taken[f.ID] = true
		}
		for _, closed := range o.Closed {
			w.close(closed)
		}
		for i, f := range open {
			if inFile(f) {
				open[i] = w.keep(f)
			}
		}
		return w.records, r.err
	})
	if err != nil {
		return o.Open, err
	}
	return open, nil
}

// standHere makes this branch the one on which the work tree last stood, with the findings that have followed the code.
func (r *Review) standHere(records []*record) []*record {
	open, last := only(r.here(records), isOpen), len(records)-1
	if !slices.ContainsFunc(open, func(k *record) bool { return r.own(k) != k }) && (last < 0 || records[last].branch == r.Branch) {
		return records
	}
	ids := map[string]bool{}
	for _, k := range open {
		ids[k.id] = true
	}
	records = slices.DeleteFunc(records, func(k *record) bool { return ids[k.id] && k.branch == r.Branch })
	for _, k := range slices.Backward(open) {
		records = append(records, r.own(k))
	}
	return records
}

// A writing is one outcome on its way into the records.
type writing struct {
	*Review
	records  []*record
	recalled map[string]Recalled
	// taken has the ids that the outcome's findings have.
	taken map[string]bool
}

// current returns the record that counts for an id: its dismissal, else this branch's, else the newest.
func (w *writing) current(id string) (best *record, ok bool) {
	best = &record{id: id}
	for _, k := range w.records {
		if k.id == id && best.state != finding.Dismissed && (k.state == finding.Dismissed || best.branch != w.Branch) {
			best, ok = k, true
		}
	}
	return best, ok
}

func (w *writing) close(closed finding.Closed) {
	k, ok := w.current(closed.ID)
	was, path := w.recalled[closed.ID], w.pathOf(closed.File)
	if !ok || was.Places == nil {
		return
	}
	b, stamp := k.body(), k.places[0].Stamp
	switch {
	case closed.State == finding.Dismissed && k.state == finding.Dismissed: // It is still of use, so it is the last to be dropped.
	case closed.State == finding.Dismissed || !isOpen(k) || stamp != was.Places[0].Stamp && stamp != w.stamp(path):
		return // Someone has since reopened or closed it, or seen it in other code than ours.
	default:
		_, found := w.file(path).find(b.Quote, was.Line)
		b.Reason, b.Gone = closed.Reason, !found
	}
	w.records = w.put(w.records, k.at(Place{w.pathOf(was.File), was.Line, stamp}).with(closed.State, b))
}

// keep stores a finding that stands, and returns it as the history has it.
func (w *writing) keep(f finding.Finding) finding.Finding {
	if f.ID == "" {
		f.ID, f.State = w.identify(f), finding.New
	}
	k, stored := w.current(f.ID)
	old := k.body()
	if f.FirstTitle, f.FirstDetail = f.Title, f.Detail; stored {
		f.FirstTitle, f.FirstDetail = old.firstWording()
	}
	b, unexamined := bodyOf(f), stored && f.RaisedBy == 0 && !f.Checked
	switch {
	case isDismissed(k):
		f.State = finding.Dismissed
		return f
	case unexamined && !isOpen(k): // Another review has closed it since.
		return f
	case unexamined:
		b = old
	case isOpen(k) && k.branch == w.Branch: // Perhaps by another review, just now.
		f.State, b.Reproduction = finding.Open, cmp.Or(f.Reproduction, old.Reproduction)
	}
	places := w.placesOf(f)
	switch was, recalled := w.recalled[f.ID]; {
	case !recalled || !stored:
		places = w.stamped(places)
	case f.Checked:
		places, b.Edited = w.stamped(append(places, k.places[1:]...)), was.Edited && f.Status != finding.Confirmed
	default: // The old stamps stay, so that what was due still is.
		places, b.Edited = append([]Place{{places[0].File, f.Line, k.places[0].Stamp}}, k.places[1:]...), old.Edited
	}
	if w.snapshot != nil {
		b.Tree, b.Commit = w.snapshot.Work, w.snapshot.To
	}
	w.records = w.put(w.records, k.at(places...).with(finding.Open, b))
	return f
}

// placesOf returns where a finding lies, and then what was looked up for it.
func (r *Review) placesOf(f finding.Finding) []Place {
	places := []Place{{File: r.pathOf(f.File), Line: f.Line}}
	for _, d := range f.LookedUp {
		if d.Path != "" {
			places = append(places, Place{File: r.pathOf(d.Path), Line: max(d.First, 1)})
		}
	}
	return places
}

// stamped returns the first place in each of the first files, with the stamp that the file has now.
func (r *Review) stamped(places []Place) (first []Place) {
	for _, p := range places {
		if len(first) <= maxLookedUp && !slices.ContainsFunc(first, func(other Place) bool { return other.File == p.File }) {
			first = append(first, Place{p.File, p.Line, r.stamp(p.File)})
		}
	}
	return first
}

// identify returns the id of the record with a finding's file, quote and title, or else a new one made of them.
// So reviews at once, and on other branches, agree on it.
func (w *writing) identify(f finding.Finding) (id string) {
	path := w.pathOf(f.File)
	defer func() { w.taken[id] = true }()
	for _, k := range slices.Backward(w.records) {
		if k.file() == path && !w.taken[k.id] {
			if b := k.body(); b.Quote == f.Quote && (b.Title == f.Title || b.FirstTitle == f.Title) {
				return k.id
			}
		}
	}
	for n := 0; ; n++ {
		id = fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d", path, f.Quote, f.Title, n)))
		if _, used := w.current(id); !used {
			return id
		}
	}
}
