// Package material reads the user's files and diffs, inside the root, and leaves out secrets.
package material

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// maxFiles bounds what one short argument can stand for.
const maxFiles = 2000

// maxWarnings keeps a folder in an old encoding from flooding the result.
const maxWarnings = 8

// A Request names work, so that it need not be typed out.
type Request struct {
	Files           []string
	Diff, Directory string
	// ForReview adds a diff's enclosing functions, and the project's rules.
	ForReview bool
	// Limit bounds the text in bytes. TooMuch is the error past it.
	Limit   int
	TooMuch error
}

// A Skip is a path that was left out. Its JSON is public.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Reviewable is set if a review is not whole without it.
	Reviewable bool `json:"-"`
}

// Material is what a request came to.
type Material struct {
	// Root is empty if there is none.
	Root      string
	Documents []text.Document
	Rules     text.Document
	Skipped   []Skip
	Warnings  []string
	// Parts are the documents as [Material.Cut] has shared them out.
	Parts [][]text.Document

	// tree is where look-ups go, and looked is what they have found.
	tree   *tree
	looked []text.Document
}

// Read gathers what a request names. Its error is a [*model.Failure].
func (w Workspace) Read(ctx context.Context, request Request) (*Material, error) {
	r := &reader{Request: request, Material: &Material{}, ctx: ctx, workspace: w, seen: map[string]bool{}}
	if len(request.Files) == 0 && request.Diff == "" && !request.ForReview {
		return r.Material, nil
	}
	if err := r.enter(); err != nil {
		return nil, err
	}
	if err := r.readDiff(); err != nil {
		return nil, err
	}
	for _, name := range request.Files {
		if err := r.readNamed(name); err != nil {
			return nil, err
		}
	}
	if request.ForReview {
		r.readRules()
	}
	return r.Material, nil
}

// A reader is one call of Read.
type reader struct {
	Request
	*Material
	ctx       context.Context
	workspace Workspace
	// folder is where relative paths start, and where git runs.
	folder string
	size   int
	seen   map[string]bool
}

func (r *reader) add(d text.Document, warning string) error {
	if warning != "" && len(r.Warnings) < maxWarnings {
		r.Warnings = append(r.Warnings, warning)
	}
	r.Documents = append(r.Documents, d)
	if r.size += len(d.Text); r.size > r.Limit {
		return r.TooMuch
	}
	if len(r.Documents) > maxFiles {
		return invalid("that is over the limit of 2,000 files", "name fewer files, or a smaller diff")
	}
	return nil
}

func (m *Material) skip(path string, why refusal) {
	m.Skipped = append(m.Skipped, Skip{path, why.reason, why.reviewable})
}

// maxRulesBytes keeps a long handbook from being paid for by every reviewer.
const maxRulesBytes = 16_000

func (r *reader) readRules() {
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		path := repo.Resolve(filepath.Join(r.Root, name))
		if !repo.Holds(r.Root, path) || isSecret(r.name(path)) || !strings.HasSuffix(path, ".md") { // One is often a link to the other.
			continue
		}
		s, _, err := readText(r.Root, path, name)
		if err == nil && len(s) > maxRulesBytes {
			r.skip(name, refusal{reason: "the project's rules are over 16 KB"})
		} else if err == nil {
			r.Rules = text.Document{Path: name, Text: s}
			return
		}
	}
}

// Size returns the bytes of text.
func (m *Material) Size() (size int) {
	for _, d := range m.Documents {
		size += len(d.Text)
	}
	return size
}

const (
	// textCopies counts a text itself, its parts, and the three views in which a [Finder] searches a diff.
	textCopies = 5
	// entryBytes is what a path in a list takes besides its name.
	entryBytes = 64
)

// Weight returns about how much memory the material comes to.
func (m *Material) Weight() int {
	weight := textCopies * m.Size()
	for _, d := range slices.Concat(m.looked, []text.Document{m.Rules}) {
		weight += len(d.Text)
	}
	for _, s := range m.Skipped {
		weight += entryBytes + len(s.Path)
	}
	for _, name := range cmp.Or(m.tree, new(tree)).names {
		weight += entryBytes + len(name)
	}
	return weight
}

func (m *Material) sent() []text.Document {
	documents := m.Documents
	if m.Parts != nil {
		documents = slices.Concat(m.Parts...)
	}
	return slices.Concat(documents, []text.Document{m.Rules}, m.looked)
}

// Paths returns those of all that a model may have been shown.
func (m *Material) Paths() (paths []string) {
	seen := map[string]bool{"": true}
	for _, d := range m.sent() {
		if !seen[d.Path] {
			seen[d.Path], paths = true, append(paths, d.Path)
		}
	}
	return paths
}

// A Fingerprint tells one version of the material from another. It survives JSON.
type Fingerprint map[string]string

// Fingerprint returns a digest of what each path has given so far.
func (m *Material) Fingerprint() Fingerprint {
	f := Fingerprint{}
	for _, d := range slices.Concat(m.Documents, []text.Document{m.Rules}) {
		f.add(d.Path, d.Text)
	}
	for _, d := range m.looked {
		f.add(d.Path+"\x00"+d.Lines(), d.Text)
	}
	return f
}

func (f Fingerprint) add(key, text string) {
	f[key] = model.Text{f[key], text}.Digest()[:16]
}

// Changed returns a failure if the material is no longer as it was.
func (m *Material) Changed(was Fingerprint) error {
	if was == nil {
		return nil
	}
	now := m.Fingerprint()
	for _, key := range slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(now))))) {
		path, _, looked := strings.Cut(key, "\x00")
		if was[key] != now[key] && (!looked || was[key] != "" && now[key] != "") {
			return failure.New("the material changed during the reflection", "%s is not as it was when the model was first shown it; call again", cmp.Or(path, "the diff"))
		}
	}
	return nil
}

func invalid(what, details string, args ...any) error {
	return failure.New(what, details, args...).Because(failure.ErrInvalid)
}
