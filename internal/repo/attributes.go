package repo

import (
	"context"
	"slices"
	"strings"
)

// Attributes has each that is "set", "unset" or has a value, by path and then by name.
type Attributes map[string]map[string]string

// AttributesBy returns what the given .gitattributes files, and not those on disk, say of the paths.
func (r *Repo) AttributesBy(ctx context.Context, files []Entry, paths []string, names ...string) (found Attributes, err error) {
	err = r.withIndex("", func(git Git) error {
		if err = git.put(ctx, "", files); err == nil {
			found, err = git.checkAttributes(ctx, paths, append([]string{"--cached"}, names...)...)
		}
		return err
	})
	return found, err
}

func (g Git) checkAttributes(ctx context.Context, paths []string, args ...string) (Attributes, error) {
	found := Attributes{}
	out, err := g.Reading(terminated(paths)).Output(ctx, append([]string{"check-attr", "-z", "--stdin"}, args...)...)
	for row := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(row) == 3 && row[2] != "unspecified" {
			if found[row[0]] == nil {
				found[row[0]] = map[string]string{}
			}
			found[row[0]][row[1]] = row[2]
		}
	}
	return found, err
}
