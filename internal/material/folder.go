package material

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/repo"
)

// readFolder adds the files of a folder that match a glob.
func (r *reader) readFolder(entry, folder, pattern string) error {
	names, left, err := r.list(folder)
	if err != nil {
		return err
	}
	found := false
	for _, name := range slices.Concat(names, left) {
		if !doublestar.MatchUnvalidated(pattern, strings.TrimSuffix(name, "/")) {
			continue
		}
		found = true
		path := filepath.Join(folder, name)
		err := cmp.Or(r.filter.refuseListed(r.name(path)), refuseName(r.name(path)))
		if _, kept := slices.BinarySearch(names, name); !kept && !IsSecret(r.name(path)) {
			err = ignored
		}
		if err == nil {
			err = r.readListed(path)
		}
		if _, fatal := errors.AsType[*failure.Failure](err); fatal {
			return err
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // Git lists a file that was deleted.
			r.skip(r.name(path), refusalOf(err))
		}
	}
	if !found {
		return invalid("no file matches", "%q stands for no file that git does not ignore; paths start at %s, and ** crosses folders", entry, r.absolute("."))
	}
	return nil
}

// readListed reads a file that no one named. A link is not followed, since it may lead to one that is ignored.
func (r *reader) readListed(path string) error {
	if r.ctx.Err() != nil {
		return failure.Of(context.Cause(r.ctx))
	}
	if repo.Resolve(path) != path {
		return cmp.Or(r.admit(path), error(link))
	}
	return r.readFile(path, 0, 0, rankOfNew(r.name(path)))
}

// maxListed bounds the walk of a folder that git does not know.
const maxListed = 200_000

// list returns a folder's files in order, from the folder and with slashes, and then those that are ignored.
func (r *reader) list(folder string) (names, left []string, err error) {
	own, err := r.workspace.Git(folder).Open(r.ctx)
	if err != nil {
		return r.walk(folder)
	}
	listed, left, err := own.OnDisk(r.ctx)
	if err != nil {
		return nil, nil, err
	}
	for i, name := range left {
		left[i] = cmp.Or(strings.TrimPrefix(name, own.Prefix), "./")
	}
	for _, name := range listed {
		name = strings.TrimPrefix(name, own.Prefix)
		if inner := filepath.Join(folder, name); inner == folder || !isFolder(inner) || repo.Resolve(inner) != inner {
			names = append(names, name)
			continue
		}
		inside, _, err := r.list(filepath.Join(folder, name)) // A submodule.
		if err != nil {
			return nil, nil, err
		}
		for _, file := range inside {
			names = append(names, strings.TrimSuffix(name, "/")+"/"+file)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), left, nil
}

// walk lists a folder without git, which alone knows what is ignored.
func (r *reader) walk(folder string) (names, left []string, err error) {
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(folder, path)
		name = filepath.ToSlash(name)
		switch {
		case len(names) > maxListed:
			return invalid("a folder is too large to search", "%s holds over 200,000 files; name a smaller one", r.name(folder))
		case err != nil:
			r.skip(r.name(path), refusalOf(err))
		case !entry.IsDir():
			names = append(names, name)
		case path != folder && (IsSecret(name+"/") || entry.Name() == "node_modules"):
			left = append(left, name+"/")
			return fs.SkipDir
		}
		if name == ".gitignore" {
			r.Warnings = append(r.Warnings, ".gitignore was not applied, since git is missing or this is no repository")
		}
		return nil
	})
	slices.Sort(names)
	return names, left, err
}
