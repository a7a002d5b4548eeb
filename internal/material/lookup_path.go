package material

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// The bounds of a folder's listing.
const (
	maxListedNames = 100
	maxListedDepth = 4
)

// byPath answers a need that is a file or a folder, and reports whether it was one.
func (l *lookUp) byPath(f *Found) bool {
	name, first, last := filepath.ToSlash(f.Need), 0, 0
	if m := lineRange().FindStringSubmatch(name); m != nil {
		name = m[1]
		first, _ = strconv.Atoi(m[2])
		if last, _ = strconv.Atoi(m[3]); last == 0 {
			first, last = first-linesAround, first+linesAround
		}
	}
	name = path.Clean(strings.TrimPrefix(name, filepath.ToSlash(l.Root)+"/"))
	if IsSecret(name) && strings.ContainsAny(name, "./") {
		f.Note = "not shown: it " + secretFile.reason
		return true
	}
	files := l.names()
	if slices.Contains(files, name) {
		l.showFile(f, name, first, last)
		return true
	}
	if f.Note = listing(files, name); f.Note != "" {
		return true
	}
	similar := l.endingIn(files, name)
	if len(similar) == 0 {
		return false
	}
	if l.showFile(f, similar[0], first, last); len(similar) > 1 {
		f.Note = text.Sentences(f.Note, "Other paths end so too: "+text.SomeOf(similar[1:], 10)+".")
	}
	return true
}

// names returns those of the files that may be looked up, as far as is known without a look at each.
func (l *lookUp) names() []string {
	if l.visible == nil {
		stray := map[string]bool{}
		for _, path := range cmp.Or(l.Snapshot, new(repo.Snapshot)).Untracked {
			stray[l.NameOf(path)] = l.isStray(path)
		}
		for _, e := range l.tree {
			if !stray[e.Path] {
				l.visible = append(l.visible, e.Path)
			}
		}
		l.visible = append(l.visible, PathsOf(l.Documents)...)
	}
	return l.visible
}

// endingIn returns the files whose paths end in a name, the nearest to the work first. An import's path has no ending.
func (l *lookUp) endingIn(files []string, name string) (found []string) {
	if !strings.ContainsAny(name, "./") {
		return nil
	}
	stem := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	end, module := "/"+name, "/"+strings.TrimSuffix(strings.TrimLeft(name, "@~./"), ".js")
	for _, fits := range []func(string) bool{
		func(file string) bool { return strings.HasSuffix(file, end) },
		func(file string) bool {
			return strings.Contains(name, "/") && name[0] != '/' && strings.HasSuffix("/"+strings.TrimSuffix(stem(file), "/index"), module)
		},
	} {
		for _, file := range files {
			if fits(file) && !IsSecret(file) && !slices.Contains(found, file) && len(found) < maxListedNames {
				found = append(found, file)
			}
		}
		if found != nil {
			break
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return l.nearness(b) - l.nearness(a) })
	return found
}

// nearness counts the folders that a path shares with the nearest file of the work.
func (l *lookUp) nearness(name string) (most int) {
	for _, d := range l.Documents[:min(len(l.Documents), 100)] {
		shared := 0
		for i := 0; i < min(len(name), len(d.Path)) && name[i] == d.Path[i]; i++ {
			if name[i] == '/' {
				shared++
			}
		}
		most = max(most, shared)
	}
	return most
}

// listing names what a folder holds, as deep as fits, or nothing if there is no such folder.
func listing(files []string, folder string) string {
	prefix := strings.TrimPrefix(folder+"/", "./")
	var inside []string
	for _, file := range files {
		if rest, ok := strings.CutPrefix(file, prefix); ok {
			inside = append(inside, rest)
		}
	}
	var names []string
	for depth := maxListedDepth; depth > 0 && (names == nil || len(names) > maxListedNames); depth-- {
		names = names[:0]
		for _, rest := range inside {
			parts := strings.SplitAfterN(rest, "/", depth+1)
			names = append(names, strings.Join(parts[:min(depth, len(parts))], ""))
		}
		slices.Sort(names)
		names = slices.Compact(names)
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return IsSecret(prefix + name) }); len(names) == 0 {
		return ""
	}
	return "a folder, which holds: " + text.SomeOf(names, maxListedNames)
}

func (l *lookUp) showFile(f *Found, name string, first, last int) {
	d, err := l.file(name)
	if err != nil {
		f.Note = "not shown: " + refusalOf(err).reason
		return
	}
	total := lineCount(d.Text)
	if last > 0 && !d.Diff && d.First == 0 {
		d.First, d.Text = max(first, 1), text.Lines(d.Text, first, last)
	}
	piece := piecesOf(d, maxLookUpBytes)[0]
	switch {
	case d.Text == "":
		f.Note = fmt.Sprintf("%s has %s", name, text.Plural(total, "line"))
	case len(piece.Text) > maxLookUpBytes:
		f.Note = "not shown: it has a line of over 24 KB"
	case l.shown.hasAll(piece):
		f.Note = "you have been shown this already"
	default:
		piece.Text = strings.Clone(piece.Text)
		f.Documents = []text.Document{piece}
		l.shown.add(piece)
	}
	if len(piece.Text) < len(d.Text) {
		f.Note = text.Sentences(f.Note, fmt.Sprintf("It is cut at 24 KB, and has %d lines; a range, as path:10-40, shows the rest.", total))
	}
}
