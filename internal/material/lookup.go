package material

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// The bounds of one look-up.
const (
	maxLookUpBytes = 24_000
	maxLookUpFiles = 8
	linesBefore    = 5
	linesAfter     = 25
)

// LookUp returns the file at a path, or else the lines around a name. It sees only the
// material, and tracked files that hold no secrets. It is not safe for concurrent use.
func (m *Material) LookUp(ctx context.Context, need string) (found []text.Document) {
	name, first, last := need, 0, 0
	if match := lineRange().FindStringSubmatch(need); match != nil {
		name = match[1]
		first, _ = strconv.Atoi(match[2])
		if last, _ = strconv.Atoi(match[3]); last == 0 {
			first, last = first-linesAfter, first+linesAfter
		}
	}
	if d, ok := m.file(ctx, path.Clean(filepath.ToSlash(name))); ok {
		if last > 0 && !d.Diff && d.First == 0 {
			d.First, d.Text = max(first, 1), text.Lines(d.Text, first, last)
		}
		found = []text.Document{d}
	} else {
		found = m.search(ctx, strings.TrimSuffix(need, "()"))
	}

	room := maxLookUpBytes
	found = slices.DeleteFunc(found, func(d text.Document) bool { return d.Text == "" })
	for i, d := range found {
		if found[i] = piecesOf(d, room)[0]; len(found[i].Text) > room {
			found = found[:i]
			break
		}
		found[i].Text = strings.Clone(found[i].Text)
		room -= len(found[i].Text)
	}
	m.looked = append(m.looked, found...)
	return found
}

func (m *Material) file(ctx context.Context, name string) (text.Document, bool) {
	tracked := m.tree.list(ctx)
	if !slices.Contains(tracked, name) {
		if i := slices.IndexFunc(tracked, func(file string) bool { return strings.HasSuffix(file, "/"+name) && path.Ext(name) != "" }); i >= 0 {
			name = tracked[i]
		}
	}
	if slices.Contains(tracked, name) && !isSecret(name) {
		if s, err := m.tree.read(ctx, name); err == nil {
			return text.Document{Path: name, Text: s}, true
		}
	}
	if i := slices.IndexFunc(m.Documents, func(d text.Document) bool { return d.Path == name }); i >= 0 {
		return m.Documents[i], true
	}
	return text.Document{}, false
}

func (m *Material) search(ctx context.Context, name string) (found []text.Document) {
	if name == "" {
		return nil
	}
	searched := map[string]bool{}
	for _, file := range m.tree.grep(ctx, name) {
		if len(searched) == maxLookUpFiles || refuseName(file) != nil {
			continue
		}
		if s, err := m.tree.read(ctx, file); err == nil {
			searched[file], found = true, append(found, around(text.Document{Path: file, Text: s}, name)...)
		}
	}
	for _, d := range m.Documents {
		if !searched[d.Path] && strings.Contains(d.Text, name) {
			found = append(found, around(d, name)...)
		}
	}
	return found
}

// maxExcerpts keeps one file that is full of a name from crowding out the others.
const maxExcerpts = 3

// around returns the stretches of a document that hold a name.
func around(d text.Document, name string) (excerpts []text.Document) {
	if d.Diff {
		return []text.Document{d}
	}
	number, shown := 0, 0
	for line := range strings.Lines(d.Text) {
		if number++; number > shown && len(excerpts) < maxExcerpts && strings.Contains(line, name) {
			first := max(number-linesBefore, shown+1)
			shown = number + linesAfter
			excerpts = append(excerpts, text.Document{Path: d.Path, Text: strings.Clone(text.Lines(d.Text, first, shown)), First: max(d.First, 1) + first - 1})
		}
	}
	return excerpts
}
