package material

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/toby/mirror-mcp/internal/diff"
	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// readDiff adds the change that diff names, or is.
func (r *reader) readDiff() (err error) {
	switch name := strings.TrimSpace(r.Diff); {
	case name == "":
		return nil
	case strings.Contains(name, "\n"):
		err = r.readGivenDiff()
	default:
		err = r.readChange(name)
	}
	if err != nil || len(r.Documents)+len(r.Skipped) > 0 {
		return err
	}
	nothing := failure.New("there is no change", "the diff %q is empty in %s; for work that is committed, name the branch that it left, or HEAD~1", r.Diff, r.folder)
	if len(r.Files) == 0 {
		return nothing
	}
	r.Warnings = append(r.Warnings, nothing.Error())
	return nil
}

var (
	colouredDiff = text.Pattern(`(?m)^\x1b\[[\d;]*m(?:diff |--- )`)
	colour       = text.Pattern(`\x1b\[[\d;]*m`)
)

func (r *reader) readGivenDiff() error {
	text := r.Diff
	if strings.Contains(text, "\x1b") && colouredDiff().MatchString(text) { // As color.ui=always writes it.
		text = colour().ReplaceAllString(text, "")
	}
	err := diff.Split(strings.NewReader(text), func(p diff.Patch) error { return r.addPatch(p, refusePatch(p)) })
	if err == nil && len(r.Documents)+len(r.Skipped) == 0 {
		return ErrNotADiff
	}
	return err
}

// ErrNotADiff is the failure of a text that was to be a diff.
var ErrNotADiff = invalid("that is not a unified diff", "pass what git diff or diff -u prints, with its --- and +++ lines; other text goes in answer or context")

func (r *reader) addPatch(p diff.Patch, refused error) error {
	s, warning := text.Decode("the diff of "+p.Path, p.Text)
	if err := cmp.Or(refused, refuseText(s)); err != nil {
		r.skip(p.Path, refusalOf(err))
		return nil
	}
	return r.add(text.Document{Path: p.Path, Text: s, Diff: true}, warning)
}

// A span is two states of a repository. The later is a commit, the index or, if empty, the work tree.
type span struct{ from, to string }

var gitlink = text.Pattern(`\n@@ [-+01, ]+ @@\n(?:[-+]Subproject commit \S+\n)+$`)

// index stands for what is staged.
const index = ":0"

func (r *reader) readChange(name string) error {
	git := r.workspace.Git(r.folder)
	top, err := git.Top(r.ctx)
	if err != nil {
		return err
	}
	s, err := r.spanOf(git, name)
	if err != nil {
		return err
	}
	if repo.Holds(top, r.Root) { // Look-ups are to see the version that the diff ends in.
		r.tree.revision = s.to
	} else {
		r.tree = &tree{root: r.folder, prefix: r.name(r.folder), git: git, revision: s.to}
	}

	// These commands are plumbing, which the user's diff and colour settings do not touch.
	args := map[string][]string{"": {"diff-index", s.from}, index: {"diff-index", "--cached", "--ita-invisible-in-index", s.from}}[s.to]
	if args == nil {
		args = []string{"diff-tree", "-r", s.from, s.to}
	}
	args = append(args, "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--relative")
	if r.ForReview {
		args = append(args, "--function-context")
	}
	if err := git.Stream(r.ctx, func(stdout io.Reader) error {
		return diff.Split(stdout, func(p diff.Patch) error {
			refused := refusePatch(p)
			p.Path, p.Text = path.Join(r.name(r.folder), p.Path), diff.WithoutFarContext(p.Text)
			if bytes.Contains(p.Text, []byte("Subproject commit ")) && gitlink().Match(p.Text) {
				refused = submodule
			}
			if refused == nil && hasKeyData(p.Text) { // The hunk may not reach a key's first line.
				if _, err := r.tree.read(r.ctx, p.Path); errors.Is(err, privateKey) {
					refused = err
				}
			}
			return r.addPatch(p, refused)
		})
	}, append(args, "--", ".")...); err != nil || s.to != "" {
		return err
	}
	return r.readNewFiles(git)
}

func (r *reader) spanOf(git repo.Git, name string) (s span, err error) {
	if strings.EqualFold(name, "staged") || strings.EqualFold(name, "HEAD") {
		if strings.EqualFold(name, "staged") {
			s.to = index
		}
		if s.from, err = git.Commit(r.ctx, "HEAD"); err != nil { // There is no commit yet.
			s.from, err = git.Line(r.ctx, "hash-object", "-t", "tree", "--stdin")
		}
		return s, err
	}
	from, to, ranged := strings.Cut(name, "..")
	to, forked := strings.CutPrefix(to, ".")
	if s.from, err = git.Commit(r.ctx, cmp.Or(from, "HEAD")); err != nil {
		return s, err
	}
	end, err := git.Commit(r.ctx, cmp.Or(to, "HEAD"))
	if ranged {
		s.to = end
	}
	if err == nil && (forked || !ranged) {
		if s.from, err = git.Line(r.ctx, "merge-base", s.from, end); err != nil {
			err = invalid("the revisions share no history", "git finds no fork point for %q; in a shallow clone, run git fetch --unshallow, or pass A..B", name)
		}
	}
	return s, err
}

// readNewFiles adds the files that git does not track yet, as it would show them once added.
func (r *reader) readNewFiles(git repo.Git) error {
	names, err := git.Names(r.ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	for _, name := range names {
		file := filepath.Join(r.folder, name)
		d, text, warning := text.Document{Path: r.name(file), Diff: true}, "", ""
		err := refuseName(d.Path)
		if strings.HasSuffix(name, "/") {
			err = submodule
		}
		if err == nil {
			text, warning, err = readText(r.Root, file, d.Path)
		}
		if err != nil {
			r.skip(d.Path, refusalOf(err))
			continue
		}
		d.Text = newFilePatch(name, text)
		if err := cmp.Or(r.add(d, warning), context.Cause(r.ctx)); err != nil {
			return err
		}
	}
	return nil
}

func newFilePatch(name, text string) string {
	var added strings.Builder
	count := 0
	for line := range strings.Lines(text) {
		added.WriteString("+" + line)
		count++
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		added.WriteString("\n\\ No newline at end of file\n")
	}
	return fmt.Sprintf("diff --git a/%s b/%[1]s\nnew file\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n%s", name, count, &added)
}
