package eval

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// maxMessageBytes is as much of a commit's message as a review is sent.
const maxMessageBytes = 8000

// errNoOrigin means that a fault is to be reviewed in its file.
var errNoOrigin = errors.New("no commit of one part brought the fixed lines in")

// origin returns the case of the commit that brought in what a fix changed.
func (r *repository) origin(ctx context.Context, before, after *version) (knownCase, error) {
	lines := fixedLines(before.code, after.code)
	origins, change, err := r.blame(ctx, before, lines)
	if err != nil {
		return knownCase{}, err
	}
	then, err := r.version(ctx, change.To, change.Work, origins[0].Path)
	if err != nil {
		return knownCase{}, err
	}
	if err := r.fits(ctx, change, then.name()); err != nil {
		return knownCase{}, err
	}
	messages, err := r.Messages(ctx, change, 1)
	if err != nil {
		return knownCase{}, err
	}
	c := knownCase{request: mirror.Request{Question: purpose}, faulty: true, near: map[int]bool{}, file: then.name(), past: &commit{r, change, text.Clip(strings.Join(messages, ""), maxMessageBytes)}}
	for _, o := range origins {
		c.mark(o.Line-reach, o.Line+reach)
	}
	if !tooLong(then.text) { // The other fixed lines are older, and stood there too.
		for e := range edits(before.code, then.code) {
			if e.sign == ' ' && slices.Contains(lines, e.a) {
				c.mark(e.b-reach, e.b+reach)
			}
		}
	}
	return c, nil
}

// follower is a line that only changes because another does: an import, or brackets alone.
var follower = text.Pattern(`^(?:>+ )?(?:import|from|use|using|# include) |^[^\pL\pN]*$`)

// fixedLines returns the lines of code that a fix changed or removed.
func fixedLines(before, after []string) (lines []int) {
	bare := func(code []string) (lines []string) { // A list's last item gains a comma when another is added.
		for _, line := range code {
			lines = append(lines, strings.TrimSuffix(line, ", "))
		}
		return lines
	}
	for e := range edits(bare(before), bare(after)) {
		if e.sign == '-' && !follower().MatchString(before[e.a-1]) {
			lines = append(lines, e.a)
		}
	}
	return lines
}

// blame returns the newest commit that wrote any of the lines, and did more than lay them out, with its own of them.
func (r *repository) blame(ctx context.Context, v *version, lines []int) ([]repo.Origin, repo.Snapshot, error) {
	for skip := []string{}; len(lines) > 0; {
		origins, err := r.Blame(ctx, v.commit, v.path, lines, skip)
		if err != nil {
			return nil, repo.Snapshot{}, err
		}
		var ids []string
		for _, o := range origins {
			ids = append(ids, o.Commit)
		}
		newest, err := r.Newest(ctx, ids)
		if err != nil {
			return nil, repo.Snapshot{}, err
		}
		change, err := r.OfCommit(ctx, newest)
		if errors.Is(err, repo.ErrNoOwnChange) || slices.Contains(skip, newest) {
			break
		}
		if err != nil {
			return nil, change, err
		}
		origins = slices.DeleteFunc(origins, func(o repo.Origin) bool { return o.Commit != newest })
		if before, after, err := r.versions(ctx, change, origins[0].Path); err != nil || before.text == "" || !sameCode(before.code, after.code) {
			return origins, change, err
		}
		skip = append(skip, newest)
	}
	return nil, repo.Snapshot{}, errNoOrigin
}

// fits returns [errNoOrigin] unless a review would read a change, with the named file, in one part, and a plain call could too.
func (r *repository) fits(ctx context.Context, change repo.Snapshot, name string) error {
	e := r.engine
	for use, limit := range map[material.Use]int{material.ForReview: mirror.MaxTextBytes, material.AsEvidence: e.PartSize} {
		work, err := r.workspace.Read(ctx, material.Request{Snapshot: &change, Exclude: e.Exclude, Only: e.Only, Use: use, Limit: limit, TooMuch: errNoOrigin})
		if err != nil && !errors.Is(err, material.ErrNoChange) {
			return err
		}
		if err != nil || material.Size(work.Documents) > e.PartSize || !slices.Contains(material.PathsOf(work.Documents), name) {
			return errNoOrigin
		}
	}
	return nil
}
