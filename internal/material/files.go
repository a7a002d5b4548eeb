package material

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

var lineRange = text.Pattern(`^(.+):(\d+)(?:-(\d+))?$`)

// readNamed reads one entry of files: a path, path:10-40, a folder or a glob.
func (r *reader) readNamed(entry string) error {
	if r.Root == "" && !r.workspace.Personal {
		return repo.ErrNoFolder
	}
	name, first, last := entry, 0, 0
	if m := lineRange().FindStringSubmatch(entry); m != nil && !exists(r.absolute(entry)) {
		name = m[1]
		first, _ = strconv.Atoi(m[2])
		if last, _ = strconv.Atoi(cmp.Or(m[3], m[2])); first < 1 || last < first {
			return invalid("a range of lines is not valid", "in %q, write it as 10-40: lines count from 1", entry)
		}
	}
	path, pattern := r.absolute(name), "**"
	if strings.ContainsAny(name, "*?[{") && !exists(path) {
		var base string
		base, pattern = doublestar.SplitPattern(filepath.ToSlash(name))
		path = r.absolute(filepath.FromSlash(base))
	}

	err := r.admit(path)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(path)
	}
	if err == nil && info.IsDir() && first == 0 {
		return r.readFolder(entry, repo.Resolve(path), pattern)
	}
	if err == nil {
		err = r.readFile(path, first, last, newSource)
	}
	if _, explained := errors.AsType[*failure.Failure](err); err == nil || explained {
		return err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return invalid("a path does not exist", "there is no %q; paths start at %s", entry, r.absolute("."))
	}
	if errors.Is(err, outside) {
		return invalid("a path is outside the root", "%q is not in %s; name a path in it, or pass the text as context", entry, r.Root)
	}
	return invalid("a file cannot be sent", "%q is refused (%s); leave it out", entry, refusalOf(err).reason)
}

// admit returns why a path, or what it links to, may not be read.
func (r *reader) admit(path string) error {
	target := repo.Resolve(path)
	switch {
	case !repo.Holds(r.Root, target) && !r.workspace.Personal:
		return outside
	case isFolder(target) && IsSecret(r.name(target)+"/"), !isFolder(target) && (IsSecret(r.name(path)) || IsSecret(r.name(target))):
		return secretFile
	}
	return nil
}

// readFile adds a file that is admitted, or some of its lines.
func (r *reader) readFile(path string, first, last int, rank rank) error {
	target := repo.Resolve(path)
	d := text.Document{Path: r.name(target), First: first}
	key := fmt.Sprint(d.Path, "\x00", first, last)
	if r.seen[key] {
		return nil
	}
	r.seen[key] = true
	s, warning, err := readText(r.Root, target, d.Path)
	if err != nil {
		return err
	}
	if s == "" {
		r.skip(d.Path, emptyFile)
		return nil
	}
	if d.Text = s; first > 0 {
		if d.Text = strings.Clone(text.Lines(s, first, last)); d.Text == "" {
			return invalid("a range of lines is past the end", "%s has only %d lines", d.Path, 1+strings.Count(strings.TrimSuffix(s, "\n"), "\n"))
		}
	}
	r.Named = append(r.Named, d.Path)
	return r.add(d, rank, warning)
}

// readText reads a regular file whose path has no links in it. One in the root is
// opened through the root, so that a link made meanwhile cannot lead out.
func readText(root, path, name string) (s, warning string, err error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return "", "", err
	case !info.Mode().IsRegular():
		return "", "", notAFile
	case info.Size() > maxFileBytes:
		return "", "", oversized
	case !repo.Holds(root, path):
		root = filepath.Dir(path)
	}
	rel, _ := filepath.Rel(root, path)
	f, err := os.OpenInRoot(root, rel)
	if err != nil {
		return "", "", err
	}
	defer f.Close()
	data := make([]byte, info.Size())
	n, err := io.ReadFull(f, data)
	if err != nil && n == 0 {
		return "", "", err
	}
	return decode(name, data[:n])
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
