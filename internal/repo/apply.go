package repo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Apply returns a tree with the change between two others made to it. Where they conflict, the change wins.
// With from and to swapped, it undoes the change.
func (r *Repo) Apply(ctx context.Context, tree, from, to string) (string, error) {
	switch from {
	case to:
		return tree, nil
	case tree:
		return to, nil
	}
	changes, err := r.Changes(ctx, from, to, "")
	if err != nil {
		return "", err
	}
	own, err := r.Entries(ctx, tree, paths(changes)...)
	if err != nil {
		return "", err
	}
	has := map[string]Entry{}
	for _, e := range own {
		has[e.Path] = e
	}
	var removed, written []Entry
	for _, c := range changes {
		ours, there := has[c.Old.Path]
		if c.Old.Path != "" && !there {
			continue
		}
		if there && ours.ID != c.Old.ID && ours.IsFile() && c.Old.IsFile() && c.New.IsFile() {
			if c.New.ID, err = r.mergeFile(ctx, ours.ID, c.Old.ID, c.New.ID); err != nil {
				return "", err
			}
		}
		if there {
			removed = append(removed, Entry{Path: ours.Path})
		}
		if c.New.Path != "" {
			written = append(written, c.New)
		}
	}
	return r.Replace(ctx, tree, append(removed, written...))
}

// Narrow returns a base that differs from the work only in the paths that are wanted.
func (r *Repo) Narrow(ctx context.Context, base, work string, wanted []string) (string, error) {
	changes, err := r.Changes(ctx, base, work, "")
	if err != nil {
		return "", err
	}
	wanted = slices.Sorted(slices.Values(wanted))
	var removed, written []Entry
	for _, c := range changes {
		if _, ok := slices.BinarySearch(wanted, c.Path()); !ok {
			continue
		}
		if c.New.Path != "" {
			removed = append(removed, Entry{Path: c.New.Path})
		}
		if c.Old.Path != "" {
			written = append(written, c.Old)
		}
	}
	return r.Replace(ctx, work, append(removed, written...))
}

// Changed returns the paths that differ between two trees, a renamed file under both of its names.
func (r *Repo) Changed(ctx context.Context, base, work string) ([]string, error) {
	if base == work {
		return nil, nil
	}
	changes, err := r.Changes(ctx, base, work, "")
	return paths(changes), err
}

func paths(changes []Change) (all []string) {
	for _, c := range changes {
		if all = append(all, c.Path()); c.Old.Path != "" && c.Old.Path != c.Path() {
			all = append(all, c.Old.Path)
		}
	}
	return all
}

// mergeFile merges two versions of a blob, and returns the id of the result. Theirs wins a conflict.
func (r *Repo) mergeFile(ctx context.Context, ours, base, theirs string) (string, error) {
	if err := r.OpenStore(); err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(r.store, "merge-")
	if err != nil {
		return "", unwritten(err)
	}
	defer os.RemoveAll(folder)
	file := func(i int) string { return filepath.Join(folder, strconv.Itoa(i)) }
	whole := true
	err = r.Blobs(ctx, []string{ours, base, theirs}, maxOutputBytes, func(i int, data []byte) error {
		whole = whole && data != nil
		return os.WriteFile(file(i), data, 0o600)
	})
	if err != nil {
		return "", err
	}
	if _, err := r.Output(ctx, "merge-file", "--theirs", file(0), file(1), file(2)); err != nil || !whole {
		return theirs, context.Cause(ctx) // A binary or huge file is one conflict.
	}
	return r.Line(ctx, "hash-object", "-w", "--no-filters", file(0))
}
