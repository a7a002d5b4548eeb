package history

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/quote"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

const (
	maxFileBytes = 4 << 20
	stampLength  = 12
)

// code is the files in which findings are placed: a snapshot's work, or with none, what lies on disk.
// Its first failure sticks, since a file that could not be read must not pass for one that is gone.
type code struct {
	*History
	ctx      context.Context
	snapshot *repo.Snapshot
	// named are the files that a review read from disk, which the work may lack.
	named []string
	err   error

	// blobs has the id of each file that was asked for, or nothing if the work lacks it.
	blobs map[string]string
	texts map[string]*file
	// changes, forks and taken are git's answers so far on where code has gone.
	changes map[string][]repo.Change
	forks   map[string][]repo.Fork
	taken   *repo.Snapshot
}

// A file is one that exists.
type file struct {
	text   string
	finder *quote.Finder
}

func (h *History) code(ctx context.Context, snapshot *repo.Snapshot) *code {
	return &code{
		History: h, ctx: ctx, snapshot: snapshot,
		blobs: map[string]string{}, texts: map[string]*file{}, changes: map[string][]repo.Change{}, forks: map[string][]repo.Fork{},
	}
}

// list finds which of the paths the work has, all through one git.
func (c *code) list(paths ...string) {
	var unknown []string
	for _, path := range paths {
		if _, known := c.blobs[path]; !known && c.snapshot != nil && filepath.IsLocal(path) {
			c.blobs[path], unknown = "", append(unknown, path)
		}
	}
	if unknown == nil || c.err != nil {
		return
	}
	var entries []repo.Entry
	if len(unknown) > 100 { // Git is slower at matching so many than at listing all.
		entries, c.err = c.repo.List(c.ctx, c.snapshot.Work, "")
	} else {
		entries, c.err = c.repo.Entries(c.ctx, c.snapshot.Work, unknown...)
	}
	for _, e := range entries {
		if e.IsFile() {
			c.blobs[e.Path] = e.ID
		}
	}
}

// read loads files, all through one git.
func (c *code) read(paths ...string) {
	c.list(paths...)
	var ids, wanted []string
	for _, path := range paths {
		switch _, known := c.texts[path]; {
		case known:
		case c.blobs[path] != "":
			if c.texts[path] = c.onDisk(path); !c.texts[path].is(c.blobs[path]) { // Mostly it is, which saves starting git.
				c.texts[path], ids, wanted = nil, append(ids, c.blobs[path]), append(wanted, path)
			}
		case c.snapshot == nil || slices.Contains(c.named, path):
			c.texts[path] = c.onDisk(path)
		}
	}
	if c.err == nil && ids != nil {
		c.err = c.repo.Blobs(c.ctx, ids, maxFileBytes, func(i int, data []byte) error {
			c.texts[wanted[i]] = decode(data)
			return nil
		})
	}
}

// file returns a file of the work, or nil.
func (c *code) file(path string) *file {
	c.read(path)
	return c.texts[path]
}

// onDisk returns a file as it lies now, or nil. What a record names is read only within the top.
func (c *code) onDisk(path string) *file {
	if filepath.IsLocal(path) {
		path = filepath.Join(c.top, path)
	} else if !slices.Contains(c.named, path) {
		return nil
	}
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	} else if info.Size() > maxFileBytes {
		return new(file)
	}
	data, _ := os.ReadFile(path) // One that cannot be read is there, and shows nothing.
	return decode(data)
}

func decode(data []byte) *file {
	if utf8.Valid(data) { // Most are, and this is far quicker.
		return &file{text: string(data)}
	}
	s, _ := text.Decode("", data)
	return &file{text: s}
}

// stamp stands for a file's content. One that is not there has none.
func (c *code) stamp(path string) string {
	if c.list(path); c.blobs[path] != "" {
		return c.blobs[path][:stampLength]
	}
	if f := c.file(path); f != nil {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(f.text)))[:stampLength]
	}
	return ""
}

// is reports whether the file is the blob of that id.
func (f *file) is(id string) bool {
	return f != nil && id == fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(f.text), f.text)))
}

// find returns the line nearest to an earlier one on which a quote stands.
func (f *file) find(quoted string, near int) (line int, ok bool) {
	if f == nil {
		return near, false
	}
	if at := strings.Index(f.text, quoted); at >= 0 && 1+strings.Count(f.text[:at], "\n") == near {
		return near, true
	}
	if f.finder == nil {
		f.finder = quote.NewFinder([]text.Document{{Text: f.text}})
	}
	if at, ok := f.finder.Find(quoted, quote.Hint{Line: near}); ok {
		return at.Line, true
	}
	return near, false
}
