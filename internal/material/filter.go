package material

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/toby/mirror-mcp/internal/repo"
)

// A filter is what the caller has narrowed the work to.
type filter struct {
	// files are the entries of files that name something, and negated the globs of those that start with "!".
	files, negated []string
	exclude, only  []string
	// named are the entries of files as globs from the root.
	named []string
	// here is the folder that globs start at besides the root, such as "src/".
	here string
}

func (r *reader) readFilter() error {
	f := filter{exclude: r.Request.Exclude, only: r.Request.Only}
	if r.folder != "" {
		f.here = r.name(repo.Resolve(r.absolute("."))) + "/"
	}
	for _, entry := range r.Request.Files {
		if glob, negated := strings.CutPrefix(entry, "!"); negated && !exists(r.absolute(entry)) {
			f.negated = append(f.negated, glob)
		} else {
			f.files, f.named = append(f.files, entry), append(f.named, "/"+r.name(r.absolute(lineRange().ReplaceAllString(entry, "$1"))))
		}
	}
	for _, glob := range slices.Concat(f.negated, f.exclude, f.only) {
		if strings.TrimSpace(glob) == "" || !doublestar.ValidatePattern(filepath.ToSlash(glob)) {
			return invalid("a glob is not valid", "check %q; write it as src/**/*.go, *.md or docs", glob)
		}
	}
	if r.filter = f; f.negated != nil && f.files == nil && r.Request.Diff == "" && r.Request.Snapshot == nil {
		return invalid("files names nothing to read", "an entry that starts with ! only excludes; add a path, or diff")
	}
	return nil
}

// refuseChanged returns why a file of a diff is left out, or nil.
func (f filter) refuseChanged(name string) error {
	if f.matches(f.exclude, name) || f.only != nil && !f.matches(f.only, name) {
		return excluded
	}
	return f.refuseListed(name)
}

// refuseListed returns why a file of a named folder is left out, or nil.
func (f filter) refuseListed(name string) error {
	if f.matches(f.negated, name) {
		return excluded
	}
	return nil
}

// wants reports whether the caller asked for a file, so that it is read even if it is generated.
func (f filter) wants(name string) bool { return f.matches(f.only, name) || f.matches(f.named, name) }

// matches reads globs as .gitignore does: a folder stands for all in it, and with no slash, a glob matches at any depth.
func (f filter) matches(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.TrimSuffix(filepath.ToSlash(glob), "/")
		if !strings.Contains(glob, "/") && glob != "." {
			glob = "**/" + glob
		}
		for _, start := range []string{"/", "/" + f.here} {
			whole := path.Join(start, glob)
			if whole == "/"+name || doublestar.MatchUnvalidated(whole, "/"+name) || doublestar.MatchUnvalidated(path.Join(whole, "**"), "/"+name) {
				return true
			}
		}
		return false
	})
}
