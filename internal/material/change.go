package material

import (
	"cmp"
	"fmt"
	"strings"

	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/toby/mirror-mcp/internal/diff"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// readDiff adds the change that diff names, or is.
func (r *reader) readDiff() (err error) {
	switch {
	case !r.IsDiff:
		return nil
	case r.Pasted:
		err = r.readPasted()
	default:
		err = r.readChange()
	}
	if err != nil {
		return err
	}
	if len(r.Changed) == 0 && len(r.Skipped) > 0 && r.filter.only != nil {
		r.warn("--only matches no file of the change")
	}
	if len(r.Documents)+len(r.Skipped) > 0 {
		return nil
	}
	nothing := NoChange("the diff %q is empty in %s; for work that is committed, name the branch that it left, or HEAD~1", r.Request.Diff, r.folder)
	if r.filter.files == nil {
		return nothing
	}
	r.warn(nothing.Error())
	return nil
}

const (
	maxMessages     = 30
	maxMessageBytes = 8000
)

func (r *reader) readChange() error {
	s, prefix, review := *r.Snapshot, r.Repo.PrefixOf(r.folder), r.Request.Use == ForReview
	files, err := r.changedFiles(prefix)
	if err != nil {
		return err
	}
	err = r.Repo.Patches(r.ctx, s, prefix, review, func(p diff.Patch) error {
		f := cmp.Or(files[p.Path], &changedFile{rank: editedSource})
		if f.omitted {
			return nil
		}
		p.Path, p.Old = r.NameOf(p.Path), r.NameOf(f.Old.Path)
		if p.Binary && f.refused == nil { // To git it is, by an attribute, a NUL or UTF-16.
			if err := r.compareAsText(&p, f.Change); err != nil {
				return err
			}
		}
		return r.addPatch(p, f.rank, f.refused)
	})
	if err != nil {
		return err
	}
	for _, o := range s.Omitted {
		if name := r.NameOf(o.Path); strings.HasPrefix(o.Path, prefix) {
			r.skip(name, refusalOf(cmp.Or(r.filter.refuseChanged(name), error(refusal{o.Reason, o.Unread}))))
		}
	}
	if s.Upstream != "" {
		r.warn(fmt.Sprintf("the branch in diff lags %s, so others' commits are part of this change; pass %[1]s in its place, or update the branch", s.Upstream))
	}
	if review {
		r.Messages, err = r.Repo.Messages(r.ctx, s, maxMessages)
	}
	for i, message := range r.Messages {
		r.Messages[i] = text.Clip(strings.TrimSpace(message), maxMessageBytes/len(r.Messages))
	}
	return err
}

// compareAsText gives a patch the difference of its file's two texts.
func (r *reader) compareAsText(p *diff.Patch, c repo.Change) error {
	names, texts := [2]string{"/dev/null", "/dev/null"}, [2][]byte{}
	for i, side := range []repo.Entry{c.Old, c.New} {
		if !side.IsFile() {
			continue
		}
		names[i] = []string{"a/", "b/"}[i] + r.NameOf(side.Path)
		err := r.Repo.Blobs(r.ctx, []string{side.ID}, maxFileBytes, func(_ int, data []byte) error {
			content, warning, _ := decode(r.NameOf(side.Path), data) // One that used to be binary was empty.
			texts[i] = []byte(content)
			r.warn(warning)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if p.Binary, p.Text = false, textdiff.Diff(names[0], texts[0], names[1], texts[1]); p.Text == nil {
		p.Text = fmt.Appendf(nil, "diff %s %s\nOnly its encoding differs.\n", names[0], names[1])
	}
	return nil
}

// addPatch adds one file's part of a diff, unless it is refused.
func (r *reader) addPatch(p diff.Patch, rank rank, refused error) error {
	if err := r.filter.refuseChanged(p.Path); err != nil {
		r.skip(p.Path, excluded)
		return nil
	}
	if r.Changed = append(r.Changed, p.Path); p.Deleted {
		r.Deleted, rank = append(r.Deleted, p.Path), deletedText
	}
	var patch, warning string
	if refused = cmp.Or(refusePatch(p), refused); refused == nil && p.Binary {
		refused = binaryFile
	}
	if refused == nil {
		patch, warning = text.Decode("the diff of "+p.Path, p.Text)
		refused = refuseText(p.Path, patch)
	}
	if refused != nil {
		why := refusalOf(refused)
		r.skip(p.Path, refusal{why.reason, why.reviewable && !p.Deleted})
		return nil
	}
	if !r.Pasted {
		patch = diff.WithoutFarContext(patch)
	}
	return r.add(text.Document{Path: p.Path, Text: patch, Diff: true}, rank, warning)
}

// refusePatch returns why a patch is left out, by its header, or nil.
func refusePatch(p diff.Patch) error {
	switch {
	case IsSecret(p.Old):
		return refusal{secretFile.reason, IsSource(p.Path)}
	case p.Unmerged:
		return unmerged
	case p.TooLarge:
		return cmp.Or(refuseName(p.Path), error(oversized))
	}
	return refuseName(p.Path)
}
