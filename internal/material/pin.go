package material

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/repo"
)

// A Pin holds the material still between the round trips of one call. It survives JSON.
type Pin struct {
	// Note names what was kept beside the snapshots. Another replica does not have it.
	Note string `json:",omitempty"`
	// Trees and Texts tell whether material that had to be read again is the same.
	Trees string `json:",omitempty"`
	Texts map[string]string
}

// A note is what a later round trip takes in place of reading again.
type note struct {
	Snapshot *repo.Snapshot
	// Contents is nil if some of it may not be copied.
	Contents *Contents
	Skipped  []keptSkip
}

type keptSkip struct {
	Path, Reason string
	Reviewable   bool
}

// Pin returns what a later round trip needs to see the same material.
func (m *Material) Pin(ctx context.Context) *Pin {
	if m.pin != nil {
		return m.pin
	}
	pin := m.digest()
	if m.Repo == nil {
		return pin
	}
	kept := note{Snapshot: m.Snapshot}
	if m.mayCopy(ctx) {
		kept.Contents = &m.Contents
		for _, s := range m.Skipped {
			kept.Skipped = append(kept.Skipped, keptSkip(s))
		}
	}
	data, _ := json.Marshal(kept)   // It holds only what JSON can.
	pin.Note, _ = m.Repo.Keep(data) // Without it, the next round trip reads again.
	return pin
}

// mayCopy reports whether each named file is in the repository, and not ignored.
func (m *Material) mayCopy(ctx context.Context) bool {
	var paths []string
	for _, name := range m.Named {
		path, ok := m.PathOf(name)
		if paths = append(paths, path); !ok {
			return false
		}
	}
	return !m.Pasted && !m.Repo.IgnoresAny(ctx, paths)
}

// restore takes what an earlier round trip kept, and reports whether that is all of the material.
func (r *reader) restore() bool {
	if r.pin == nil || r.pin.Note == "" || r.Repo == nil {
		return false
	}
	var kept note
	data, err := r.Repo.Kept(r.pin.Note)
	if err != nil || json.Unmarshal(data, &kept) != nil || kept.Snapshot != nil && r.Repo.Reopen(r.ctx, *kept.Snapshot) != nil {
		return false
	}
	if r.Snapshot = kept.Snapshot; kept.Contents == nil {
		return false
	}
	r.Contents = *kept.Contents
	for _, s := range kept.Skipped {
		r.Skipped = append(r.Skipped, Skip(s))
	}
	return true
}

func (m *Material) digest() *Pin {
	pin := &Pin{Texts: map[string]string{}}
	if m.Snapshot != nil {
		pin.Trees = m.Snapshot.Base + m.Snapshot.Work
	}
	for _, d := range slices.Concat(m.Documents, m.RulesFor(m.Documents)) {
		pin.Texts[d.Path] = model.Text{pin.Texts[d.Path], d.Text}.Digest()[:16]
	}
	return pin
}

// checkPin fails if material that was read again is no longer as it was.
func (r *reader) checkPin() error {
	if r.pin == nil {
		return nil
	}
	was, now := r.pin, r.digest()
	paths := slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(was.Texts)), slices.Collect(maps.Keys(now.Texts)))))
	changed := slices.DeleteFunc(paths, func(path string) bool { return was.Texts[path] == now.Texts[path] })
	if was.Trees != now.Trees && r.Request.Use == ForReview {
		changed = append(changed, "the project")
	}
	if len(changed) == 0 {
		return nil
	}
	return failure.New("the material changed during the reflection", "%s is not as it was when the model was first shown it; call again", changed[0])
}
