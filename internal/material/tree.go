package material

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// A tree is the files that git tracks in a folder, in one version. Its names are from the root.
type tree struct {
	root string
	// prefix is the folder's own name, if it is a submodule.
	prefix string
	git    repo.Git
	// revision is a commit, [index], or empty for the work tree.
	revision string
	names    []string
}

func (t *tree) list(ctx context.Context) []string {
	if t.names == nil {
		args := []string{"ls-files", "-z", "--stage"}
		if t.revision != "" && t.revision != index {
			args = []string{"ls-tree", "-z", "-r", t.revision}
		}
		for _, entry := range t.entries(ctx, args...) {
			if mode, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(mode, "100") { // No link or submodule.
				t.names = append(t.names, path.Join(t.prefix, name))
			}
		}
	}
	return t.names
}

// grep returns the files that hold a word.
func (t *tree) grep(ctx context.Context, word string) []string {
	args := []string{"grep", "-l", "-z", "-I", "--no-color", "--no-full-name", "--no-textconv", "--no-recurse-submodules", "--fixed-strings", "--word-regexp", "-e", word}
	switch t.revision {
	case "":
	case index:
		args = append(args, "--cached")
	default:
		args = append(args, t.revision)
	}
	names := t.entries(ctx, append(args, "--")...)
	for i, name := range names {
		names[i] = path.Join(t.prefix, strings.TrimPrefix(name, t.revision+":"))
	}
	return names
}

// entries runs a command that lists files. Where there is no repository or no match, there are none.
func (t *tree) entries(ctx context.Context, args ...string) []string {
	if _, err := t.git.Top(ctx); err != nil {
		return nil
	}
	entries, _ := t.git.Names(ctx, args...)
	return entries
}

// read returns a file's text. It follows no link.
func (t *tree) read(ctx context.Context, name string) (string, error) {
	name = strings.TrimPrefix(name, t.prefix+"/")
	if t.revision != "" {
		blob, err := t.git.Output(ctx, "cat-file", "blob", t.revision+":./"+name)
		text, _ := text.Decode(name, []byte(blob))
		return text, cmp.Or(err, refuseText(text))
	}
	file := filepath.Join(t.root, name)
	if repo.Resolve(file) != file {
		return "", link
	}
	text, _, err := readText(t.root, file, name)
	return text, err
}
