package material

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// Found is what one look-up came to.
type Found struct {
	Need      string
	Documents []text.Document
	// Note says what was left out and why, if anything was.
	Note string
}

// The bounds of one look-up of a file, and of a round of them.
const (
	maxLookUpBytes = 24_000
	maxRoundBytes  = 96_000
	// linesAround is what path:10 shows on each side.
	linesAround = 25
)

const notFound = "not found as a file, a folder or a name. Files that are ignored, secret or not in git cannot be looked up"

// LookUp answers each need: a path, path:10-40, a folder or a name. It sees the work's tree within the root,
// or outside a repository only the material, and leaves out what is shown already. It is not safe for concurrent use.
func (m *Material) LookUp(ctx context.Context, needs []string, shown []text.Document) []Found {
	l := &lookUp{Material: m, ctx: ctx, shown: linesOf(shown), texts: map[string]string{}, refused: map[string]error{}}
	results := make([]Found, len(needs))
	var names []*Found
	err := l.listTree()
	for i, need := range needs {
		if results[i].Need = need; err == nil && !l.byPath(&results[i]) {
			names = append(names, &results[i])
		}
	}
	if err == nil {
		err = l.byName(names)
	}
	room := maxRoundBytes
	for i := range results {
		f := &results[i]
		switch size := Size(f.Documents); {
		case err != nil && f.Documents == nil && f.Note == "":
			f.Note = "the look-up failed: " + failure.Of(err).What
			m.warn("a look-up failed: " + err.Error())
		case size > room:
			f.Documents, f.Note = nil, "left out: one round shows at most 96 KB"
		default:
			room, m.looked = room-size, append(m.looked, f.Documents...)
		}
	}
	return results
}

// A lookUp is one round of them.
type lookUp struct {
	*Material
	ctx context.Context
	// visible has the names of the files that may be looked up.
	visible []string
	// shown has the lines that need not be sent again.
	shown lineSet
	// texts has the files that were read, by name, and refused those that may not be sent.
	texts   map[string]string
	refused map[string]error
}

// listTree lists the work's files under their names.
func (l *lookUp) listTree() (err error) {
	if l.Snapshot == nil || l.tree != nil {
		return nil
	}
	l.tree, err = l.Repo.List(l.ctx, l.Snapshot.Work, l.Repo.Prefix)
	l.tree = slices.DeleteFunc(l.tree, func(e repo.Entry) bool { return !e.IsFile() })
	for i, e := range l.tree {
		l.tree[i].Path = l.NameOf(e.Path)
	}
	return err
}

func (m *Material) entry(name string) (repo.Entry, bool) {
	i, ok := slices.BinarySearchFunc(m.tree, name, func(e repo.Entry, name string) int { return strings.Compare(e.Path, name) })
	if !ok {
		return repo.Entry{}, false
	}
	return m.tree[i], true
}

// isStray reports whether a path of the repository is untracked, and no part of the work. It may be anything of the user's.
func (m *Material) isStray(path string) bool {
	name := m.NameOf(path)
	return slices.Contains(m.Snapshot.Untracked, path) && !slices.Contains(m.Changed, name) && !slices.Contains(m.Named, name)
}

// mayShow reports whether a file of the tree may be looked up, by its name.
func (m *Material) mayShow(name string) bool {
	path, ok := m.PathOf(name)
	return ok && !IsSecret(name) && !m.isStray(path)
}

// read loads files of the tree, all through one git.
func (l *lookUp) read(names []string) error {
	var ids, wanted []string
	for _, name := range names {
		if _, done := l.texts[name]; done {
			continue
		}
		if e, ok := l.entry(name); ok {
			ids, wanted, l.texts[name] = append(ids, e.ID), append(wanted, name), ""
		}
	}
	if ids == nil {
		return nil
	}
	return l.Repo.Blobs(l.ctx, ids, 4<<20, func(i int, data []byte) error {
		content, _, err := decode(wanted[i], data)
		if data == nil {
			err = errors.New("over 4 MiB")
		}
		if l.refused[wanted[i]] = err; err == nil {
			l.texts[wanted[i]] = content
		}
		return nil
	})
}

// File returns the whole of a file that a finding lies in, as it is in the work, or the part around a line.
func (m *Material) File(ctx context.Context, name string, line int) (text.Document, bool) {
	l := &lookUp{Material: m, ctx: ctx, texts: map[string]string{}, refused: map[string]error{}}
	if IsSecret(name) || l.listTree() != nil {
		return text.Document{}, false
	}
	d, err := l.file(name)
	if err != nil {
		return d, false
	}
	if len(d.Text) > maxLookUpBytes {
		d = Excerpt(d, line)
	}
	m.looked = append(m.looked, d)
	return d, true
}

// file returns a file of the tree, or else of the material.
func (l *lookUp) file(name string) (text.Document, error) {
	if _, ok := l.entry(name); ok {
		err := l.read([]string{name})
		return text.Document{Path: name, Text: l.texts[name]}, cmp.Or(err, l.refused[name])
	}
	if i := slices.IndexFunc(l.Documents, func(d text.Document) bool { return d.Path == name }); i >= 0 {
		return l.Documents[i], nil
	}
	return text.Document{}, fs.ErrNotExist
}
