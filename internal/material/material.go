// Package material says what a call's files and diff come to: what is sent, in which
// parts and under which rules, what is left out, and what a look-up finds.
package material

import (
	"context"
	"errors"
	"slices"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// A Use is what a strategy takes its material for.
type Use int

const (
	// AsEvidence is all that is named, in one prompt, or else an error.
	AsEvidence Use = iota
	// ForReview is as much as fits in the parts, the code first, with its enclosing functions, the project's rules and look-ups.
	ForReview
)

// A Request names work, so that it need not be typed out.
type Request struct {
	Files           []string
	Diff, Directory string
	// Snapshot, if set, is the change, in place of Diff.
	Snapshot *repo.Snapshot
	// Exclude and Only are globs that narrow the change.
	Exclude, Only []string
	Use           Use
	// Limit bounds the text in bytes. TooMuch is the error past it, for evidence.
	Limit   int
	TooMuch error
	// Pin, if set, is from an earlier round trip of the same call.
	Pin *Pin
}

// Material is what a request came to.
type Material struct {
	// Root is empty if there is none.
	Root string
	// Repo is nil outside a repository. Snapshot is nil there too, and for evidence that is no diff.
	Repo     *repo.Repo
	Snapshot *repo.Snapshot
	Contents
	// Parts are the documents as [Material.Cut] has shared them out.
	Parts [][]text.Document

	// mount is the repository's own name, such as "lib/", if it lies below the root.
	mount string
	// tree lists the work, once a look-up has needed it. looked is what look-ups have found.
	tree   []repo.Entry
	looked []text.Document
	pin    *Pin
}

// Contents is all that was read, before it is cut into parts.
type Contents struct {
	Documents []text.Document
	Rules     []Rule
	// Messages are those of the change's commits.
	Messages []string
	// Changed are the paths of a diff, and Deleted those of them that it deletes. Named are those that files gave.
	Changed, Deleted, Named []string
	// IsDiff is set if the work has a diff, and Pasted if that was given as text.
	IsDiff, Pasted bool
	Skipped        []Skip `json:"-"`
	Warnings       []string
	// Ranks say which paths come first when not all fit.
	Ranks map[string]rank
}

// ErrNoChange is in the chain of the failure of a diff that is empty.
var ErrNoChange = errors.New("there is no change")

// NoChange returns the failure of a diff that is empty.
func NoChange(details string, args ...any) error {
	return noChange{failure.New(ErrNoChange.Error(), details, args...)}
}

type noChange struct{ *failure.Failure }

func (e noChange) Unwrap() []error { return []error{e.Failure, ErrNoChange} }

// Read gathers what a request names. Its error is, or wraps, a [*failure.Failure].
func (w Workspace) Read(ctx context.Context, request Request) (*Material, error) {
	m := &Material{Contents: Contents{Ranks: map[string]rank{}}, pin: request.Pin}
	r := &reader{Request: request, Material: m, ctx: ctx, workspace: w, seen: map[string]bool{}}
	if len(request.Files) == 0 && request.Diff == "" && request.Snapshot == nil && request.Use == AsEvidence {
		return m, nil
	}
	if err := r.enter(); err != nil {
		return nil, err
	}
	if r.restore() {
		return m, nil
	}
	for _, step := range []func() error{r.readFilter, r.takeSnapshot, r.readDiff, r.readFiles, r.readRules, r.checkPin} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// A reader is one call of Read.
type reader struct {
	Request Request
	*Material
	ctx       context.Context
	workspace Workspace
	// folder is where relative paths start. noRepo says why it has no repository.
	folder string
	noRepo error
	filter filter
	size   int
	seen   map[string]bool
}

func (r *reader) readFiles() error {
	for _, entry := range r.filter.files {
		if err := r.readNamed(entry); err != nil {
			return err
		}
	}
	return nil
}

// maxWarnings keeps a folder in an old encoding from flooding the result.
const maxWarnings = 8

func (m *Material) warn(warning string) {
	if warning != "" && len(m.Warnings) < maxWarnings {
		m.Warnings = append(m.Warnings, warning)
	}
}

// Size returns the bytes of text.
func Size(documents []text.Document) (size int) {
	for _, d := range documents {
		size += len(d.Text)
	}
	return size
}

const (
	// textCopies counts a text itself, its parts, and the three views in which a quotation is looked for in a diff.
	textCopies = 5
	// entryBytes is what a path in a list takes besides its name.
	entryBytes = 128
)

// Weight returns about how much memory the material comes to.
func (m *Material) Weight() int {
	return textCopies*Size(m.Documents) + Size(m.looked) + Size(m.RulesFor(m.Documents)) + entryBytes*(len(m.Skipped)+len(m.Changed)+len(m.tree))
}

// Reviewed returns the documents that are sent as the work.
func (m *Material) Reviewed() []text.Document {
	if m.Parts != nil {
		return slices.Concat(m.Parts...)
	}
	return m.Documents
}

// Looked returns all that look-ups have found so far.
func (m *Material) Looked() []text.Document { return m.looked }

// Paths returns those of all that a model may have been shown.
func (m *Material) Paths() []string {
	return PathsOf(slices.Concat(m.Reviewed(), m.RulesFor(m.Reviewed()), m.looked))
}

// PathsOf returns the documents' paths, each once.
func PathsOf(documents []text.Document) (paths []string) {
	seen := map[string]bool{"": true}
	for _, d := range documents {
		if !seen[d.Path] {
			seen[d.Path], paths = true, append(paths, d.Path)
		}
	}
	return paths
}

func invalid(what, details string, args ...any) error {
	return failure.New(what, details, args...).Because(failure.ErrInvalid)
}
