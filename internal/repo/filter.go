package repo

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// filtered returns those of the new files that git would put through a filter. One
// may encrypt them, swap them for a pointer or fail, so they are taken as they lie.
func (r *Repo) filtered(ctx context.Context, paths []string) (filtered []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	attributes, err := r.checkAttributes(ctx, paths, "filter", "working-tree-encoding")
	return slices.Sorted(maps.Keys(attributes)), err
}

func (r *Repo) addUnfiltered(ctx context.Context, git Git, paths []string) error {
	var entries []Entry
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(r.Top, path)); err == nil && info.Mode().IsRegular() {
			entries = append(entries, Entry{Mode: map[bool]string{true: "100755", false: "100644"}[info.Mode()&0o100 != 0], Path: path})
		} else if err := git.updateIndex(ctx, []string{path}, "--add", "--remove", "--replace", "--stdin"); err != nil { // No filter applies to a link.
			return err
		}
	}
	for some := range slices.Chunk(entries, maxArguments) {
		args := []string{"hash-object", "-w", "--no-filters", "--"}
		for _, e := range some {
			args = append(args, e.Path)
		}
		ids, err := git.Line(ctx, args...)
		if err != nil {
			return unwritten(err)
		}
		for i, id := range strings.Fields(ids) {
			some[i].ID = id
		}
	}
	return git.put(ctx, "", entries)
}
