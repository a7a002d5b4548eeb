package history

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/quote"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// A Review is the history as one review reads and writes it. It is not safe for concurrent use.
type Review struct {
	*code
	work *material.Material
	// reviewed has the paths of the files that the reviewers read, and of those that the change deletes.
	reviewed map[string]bool
	// current is set if the work is the branch's code. Otherwise only dismissals count.
	current bool
	// known are this branch's records, once they have been loaded.
	known []*record
}

// A Recalled finding is one that a review is given. It survives JSON.
type Recalled struct {
	finding.Kept
	// Places are as they were stored: its own, and then what was looked up for it, by names from the root.
	Places []Place
}

// Review begins a review of some work.
func (h *History) Review(ctx context.Context, work *material.Material) *Review {
	r := &Review{code: h.code(ctx, work.Snapshot), work: work, reviewed: map[string]bool{}}
	r.current = !work.Pasted && (work.Snapshot == nil || work.Snapshot.AtHead)
	for _, name := range append(material.PathsOf(work.Reviewed()), work.Deleted...) {
		r.reviewed[h.pathOf(name)] = true
	}
	for _, name := range work.Named {
		r.named = append(r.named, h.pathOf(name))
	}
	return r
}

func (r *Review) records() ([]*record, error) {
	if r.known != nil {
		return r.known, nil
	}
	records, err := r.load()
	if !r.current {
		records = only(records, isDismissed)
	}
	r.known = r.here(records)
	return r.known, err
}

// Recall returns the findings that bear on the review: those in its files, and the open ones elsewhere that are due.
// One is due once its file, or one that was looked up for it, has changed, or if due says so.
func (r *Review) Recall(due func(id string, reviewed bool) bool) ([]Recalled, error) {
	records, err := r.records()
	if err != nil {
		return nil, err
	}
	bearing := only(records, func(k *record) bool { return isDismissed(k) && r.reviewed[k.file()] || isOpen(k) && r.sees(k.file()) })
	if len(bearing) > 0 { // Storing a new finding will ask for the reviewed files.
		r.list(slices.AppendSeq(filesOf(bearing), maps.Keys(r.reviewed))...)
	}
	bearing = only(bearing, func(k *record) bool { return r.reviewed[k.file()] || r.changed(k) || due(k.id, false) })
	var recalled []Recalled
	for _, l := range append(r.locate(bearing...), r.movedDismissals(records, r.work.Reviewed())...) {
		if isOpen(l.record) && (r.lacks(l) || r.carriedOff(l)) {
			continue
		}
		k := r.recalled(l)
		k.Due = isOpen(l.record) && (r.stamp(l.File) != l.places[0].Stamp || r.lookedUpChanged(l.record) || due(l.id, r.reviewed[l.File]))
		recalled = append(recalled, k)
	}
	return recalled, r.err
}

// RecallIn returns the open and dismissed findings of a file that was looked up. None is due.
func (r *Review) RecallIn(name string) (recalled []Recalled, err error) {
	records, err := r.records()
	path := r.pathOf(name)
	own := only(records, func(k *record) bool { return k.file() == path && (isOpen(k) || isDismissed(k)) })
	shown := slices.DeleteFunc(slices.Clone(r.work.Looked()), func(d text.Document) bool { return d.Path != name })
	for _, l := range append(r.locate(own...), r.movedDismissals(records, shown)...) {
		recalled = append(recalled, r.recalled(l))
	}
	return recalled, cmp.Or(err, r.err)
}

func (r *Review) recalled(l *located) Recalled {
	k := Recalled{Kept: finding.Kept{Finding: r.finding(l), Edited: l.Edited || r.stamp(l.File) != l.places[0].Stamp}}
	for _, p := range l.places {
		k.Places = append(k.Places, Place{r.nameOf(p.File), p.Line, p.Stamp})
	}
	if l.state == finding.Dismissed { // It is only there to be matched.
		k.Detail, k.Reproduction = text.Clip(k.Detail, 600), nil
	}
	return k
}

// sees reports whether the work shows a file as it is. Of one outside the root, or left out of the snapshot, it says nothing.
func (r *Review) sees(path string) bool {
	if r.reviewed[path] || r.snapshot == nil {
		return r.reviewed[path] // Outside a repository, a check could not be shown any other.
	}
	return filepath.IsLocal(r.nameOf(path)) && !slices.ContainsFunc(r.snapshot.Omitted, func(o repo.Omission) bool { return o.Path == path })
}

func (r *Review) changed(k *record) bool {
	return r.stamp(k.file()) != k.places[0].Stamp || r.lookedUpChanged(k)
}

func (r *Review) lookedUpChanged(k *record) bool {
	return slices.ContainsFunc(k.places[1:], func(p Place) bool { return r.sees(p.File) && r.stamp(p.File) != p.Stamp })
}

// lacks reports whether a finding's code is on disk but not in the work, as when only what is staged is reviewed.
// Its check would call it fixed.
func (r *Review) lacks(l *located) bool {
	if l.found {
		return false
	}
	onDisk := r.onDisk(l.File)
	_, there := onDisk.find(l.Quote, l.Line)
	return there || onDisk != nil && r.file(l.File) == nil
}

// movedDismissals returns the latest dismissals whose file is gone, and whose quote is in what the reviewers are shown.
func (r *Review) movedDismissals(records []*record, shown []text.Document) (moved []*located) {
	const most = 100
	gone := only(records, func(k *record) bool {
		if !isDismissed(k) || r.reviewed[k.file()] {
			return false
		}
		_, err := os.Lstat(filepath.Join(r.top, k.file()))
		return err != nil
	})
	finder := quote.NewFinder(shown)
	for _, k := range gone[:min(len(gone), most)] {
		b := k.body()
		if at, found := finder.Find(b.Quote, quote.Hint{}); found && at.Path != "" {
			moved = append(moved, &located{k, b, r.pathOf(at.Path), at.Line, true})
		}
	}
	return moved
}

func filesOf(records []*record) (paths []string) {
	for _, k := range records {
		for _, p := range k.places {
			paths = append(paths, p.File)
		}
	}
	return paths
}
