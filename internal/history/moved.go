package history

// This file finds where code has gone: to another name, or to another branch.

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/repo"
)

// renamed returns the name that a file which is gone now has, or its old one.
func (c *code) renamed(path string, b body) string {
	work := c.trees()
	if work == nil || !filepath.IsLocal(path) {
		return path
	}
	for _, older := range []string{b.Tree, b.Commit, work.Base} {
		changes := c.changesBetween(older, work.Work)
		i := slices.IndexFunc(changes, func(change repo.Change) bool { return change.Old.Path == path })
		if i < 0 {
			continue
		}
		if changes[i].New.Path != "" {
			return changes[i].New.Path
		}
		return c.onlyAdded(changes, b.Quote, path)
	}
	return path
}

// trees returns the snapshot, or else takes one that stands for the disk. It is nil if there can be none.
func (c *code) trees() *repo.Snapshot {
	if c.snapshot == nil && c.taken == nil && c.repo != nil {
		if taken, err := material.Take(c.ctx, c.repo, "HEAD"); err == nil { // Without it, a list shows a file's old name.
			c.taken = &taken
		}
	}
	return cmp.Or(c.snapshot, c.taken)
}

func (c *code) changesBetween(older, newer string) []repo.Change {
	key := older + newer
	if _, known := c.changes[key]; !known && repo.IsID(older) {
		c.changes[key], _ = c.repo.Changes(c.ctx, older, newer, "") // A snapshot is swept in time, and a commit may be rebased away.
	}
	return c.changes[key]
}

// onlyAdded returns the one new file that has a quote. Git sees no rename once half of a file has changed.
func (c *code) onlyAdded(changes []repo.Change, quoted, otherwise string) string {
	const most = 50
	var added []string
	for _, change := range changes {
		if change.Old.Path == "" && filepath.Ext(change.New.Path) == filepath.Ext(otherwise) && len(added) < most {
			added = append(added, change.New.Path)
		}
	}
	c.read(added...)
	added = slices.DeleteFunc(added, func(path string) bool { _, found := c.file(path).find(quoted, 0); return !found })
	if len(added) != 1 {
		return otherwise
	}
	return added[0]
}

// carriedOff reports whether an open finding's code was committed on another branch, and never on this one,
// as when work is reviewed on main and then given a branch of its own. It is not here, but nor is it fixed.
func (c *code) carriedOff(l *located) bool {
	if l.found || !isOpen(l.record) || c.repo == nil {
		return false
	}
	if _, known := c.forks[l.Commit]; !known {
		c.forks[l.Commit] = c.repo.Forks(c.ctx, l.Commit, branchesFollowed)
	}
	for _, fork := range c.forks[l.Commit] {
		for _, change := range c.changesBetween(fork.Base, fork.Tip) {
			if change.New.Path != l.File || !change.New.IsFile() {
				continue
			}
			_, there := c.blob(change.New.ID).find(l.Quote, l.Line)
			if _, before := c.blob(change.Old.ID).find(l.Quote, l.Line); there && !before {
				return true
			}
		}
	}
	return false
}

// blob returns a file by its id, or nil.
func (c *code) blob(id string) (f *file) {
	if id != "" && c.err == nil {
		c.err = c.repo.Blobs(c.ctx, []string{id}, maxFileBytes, func(_ int, data []byte) error { f = decode(data); return nil })
	}
	return f
}
