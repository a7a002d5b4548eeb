package repo

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
)

// The modes of entries that are no regular file.
const (
	Link    = "120000"
	Gitlink = "160000"
)

// An Entry is a path in a tree. With no mode, it is absent.
type Entry struct{ Mode, ID, Path string }

// IsFile reports whether the entry is a regular file.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// List returns all but the folders of a tree under a prefix, in order.
func (r *Repo) List(ctx context.Context, tree, prefix string) ([]Entry, error) {
	return r.listTree(ctx, append([]string{"-r", tree}, within(prefix)...))
}

// maxArguments keeps a command line within its limit.
const maxArguments = 200

// Entries returns those of the paths that a tree has.
func (r *Repo) Entries(ctx context.Context, tree string, paths ...string) (entries []Entry, err error) {
	for some := range slices.Chunk(paths, maxArguments) {
		found, err := r.listTree(ctx, append([]string{tree, "--"}, some...))
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
	return entries, nil
}

func (r *Repo) listTree(ctx context.Context, args []string) ([]Entry, error) {
	lines, err := r.Names(ctx, append([]string{"ls-tree", "-z"}, args...)...)
	entries := make([]Entry, len(lines))
	for i, line := range lines {
		about, path, _ := strings.Cut(line, "\t")
		mode, _, _ := strings.Cut(about, " ")
		entries[i] = Entry{mode, about[strings.LastIndexByte(about, ' ')+1:], path}
	}
	return entries, err
}

// Blobs calls use with the content of each id in turn, or with nil if it is over the limit. The bytes last only for that call.
func (r *Repo) Blobs(ctx context.Context, ids []string, limit int, use func(i int, data []byte) error) error {
	if len(ids) == 0 {
		return nil
	}
	return r.Reading(strings.Join(ids, "\n")+"\n").Stream(ctx, func(stdout io.Reader) error {
		in, buffer := bufio.NewReader(stdout), []byte{}
		for i, id := range ids {
			header, _ := in.ReadString('\n')
			size, err := strconv.Atoi(strings.TrimSpace(header))
			if err != nil {
				return failure.New("a file is missing from the repository", "git has no object %s in %s; run git fsck, or call again", id, r.Top)
			}
			var data []byte
			if size <= limit {
				buffer = slices.Grow(buffer, size)
				data = buffer[:size]
				_, err = io.ReadFull(in, data)
			}
			if _, skipped := in.Discard(size - len(data) + len("\n")); cmp.Or(err, skipped) != nil {
				return failure.New("git failed", "in %s, it broke off object %s", r.Top, id)
			}
			if err := use(i, data); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--batch=%(objectsize)")
}

// Replace returns a tree with the entries in place of its own. It is written to our own object folder.
func (r *Repo) Replace(ctx context.Context, tree string, entries []Entry) (edited string, err error) {
	err = r.withIndex("", func(git Git) error {
		if _, err = git.Output(ctx, "read-tree", tree); err == nil {
			edited, err = git.writeTree(ctx, tree, entries)
		}
		return err
	})
	return edited, err
}

// put puts entries into a temporary index. Any id will do to remove one.
func (g Git) put(ctx context.Context, anyID string, entries []Entry) error {
	var lines []string
	for _, e := range entries {
		lines = append(lines, cmp.Or(e.Mode, "0")+" "+cmp.Or(e.ID, anyID)+"\t"+e.Path)
	}
	return g.updateIndex(ctx, lines, "--index-info")
}

// writeTree puts entries into a temporary index, and returns its tree.
func (g Git) writeTree(ctx context.Context, anyID string, entries []Entry) (string, error) {
	if err := g.put(ctx, anyID, entries); err != nil {
		return "", err
	}
	return g.Line(ctx, "write-tree")
}
