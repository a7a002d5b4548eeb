package hook

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/repo"
)

// reviewDue reviews all that is due in the session, once the review before it has ended. What fails stays due.
func (t *turn) reviewDue(ctx context.Context, w worktree) error {
	writing := context.WithoutCancel(ctx) // A review that ran out of time is still to be accounted for.
	if err := t.notePurpose(ctx, w); err != nil {
		return err
	}
	unlock, err := lock(ctx, w.reviewLock(), 50*time.Millisecond)
	if err != nil {
		return errors.Join(err, t.update(writing, w, func(_ *state, s *session) { s.fail(orQuit(ctx, err)) }))
	}
	defer unlock()

	var changes []change
	var failed error
	err = t.update(writing, w, func(_ *state, s *session) {
		s.holdBack()
		if s.Queued = (time.Time{}); len(s.Due) == 0 {
			return
		}
		switch changes, failed = combine(ctx, w, s.Due, s.Start); {
		case errors.Is(failed, repo.ErrGone):
			s.Due = nil
			s.notify("a change was not reviewed, since its snapshot has gone from the cache folder. To review all that is uncommitted: mirror-mcp review")
		case failed != nil:
			s.fail(orQuit(ctx, failed))
		default:
			s.Due = changes
		}
	})
	for _, c := range changes {
		if err == nil {
			result, cause := t.review(ctx, w, c)
			cause = orQuit(ctx, cause)
			failed = errors.Join(failed, cause)
			err = t.update(writing, w, func(all *state, s *session) { t.settle(writing, all, s, c, result, cause) })
		}
	}
	return errors.Join(failed, err)
}

// notePurpose keeps what the transcript says of the turn, for whichever process comes to review it.
func (t *turn) notePurpose(ctx context.Context, w worktree) error {
	requests, edited := t.requests(), t.edited()
	if requests == nil {
		if err := t.count(ctx, func(c *count) { requests = c.Prompts }); err != nil {
			return err
		}
	}
	return t.update(ctx, w, func(_ *state, s *session) {
		s.Purpose = strings.TrimSpace(strings.Join(requests, "\n\n"))
		maps.DeleteFunc(s.Edited, func(_ string, at time.Time) bool { return time.Since(at) > maxPause })
		for _, file := range edited {
			s.Edited[repo.Resolve(file)] = time.Now()
		}
	})
}

// review asks a model about a change. If it has only prose and what is never read, the result has only its Work.
func (t *turn) review(ctx context.Context, w worktree, c change) (*mirror.Result, error) {
	work, err := t.read(ctx, w, c)
	switch {
	case err != nil:
		return nil, err
	case len(codeIn(work)) == 0:
		return &mirror.Result{Work: work}, nil
	}
	engine, err := t.Engine()
	if err != nil {
		return nil, err
	}
	if engine.Reviewers == 0 && engine.Sources.Panel == nil {
		engine.Reviewers = 1
	}
	all, _ := load[state](w.path)
	call := mirror.Call{Workspace: w.workspace, Snapshot: c.Snapshot, Unabridged: true, Partial: true, Recall: t.recall(all, c)}
	if s := all.Sessions[t.event.sessionKey()]; s != nil {
		call.Question = s.Purpose
	}
	call.Files = c.readable(ctx, w)
	return t.ask(ctx, engine, call)
}

// codeIn returns the names of the files that are worth a call.
func codeIn(work *material.Material) []string {
	return slices.DeleteFunc(material.PathsOf(work.Documents), material.IsProse)
}

// read returns what a review would be given of the change.
func (t *turn) read(ctx context.Context, w worktree, c change) (*material.Material, error) {
	request := material.Request{Snapshot: c.Snapshot, Files: c.readable(ctx, w), Exclude: t.Exclude, Only: t.Only, Use: material.ForReview, Limit: mirror.MaxTextBytes}
	if request.Snapshot == nil && len(request.Files) == 0 {
		return new(material.Material), nil
	}
	work, err := w.workspace.Read(ctx, request)
	if errors.Is(err, material.ErrNoChange) { // A later turn took it back.
		return new(material.Material), nil
	}
	return work, err
}

// readable returns the change's whole files, less those that are gone or hold secrets, which would fail the review.
func (c change) readable(ctx context.Context, w worktree) []string {
	return slices.DeleteFunc(slices.Clone(c.Files), func(path string) bool {
		_, err := w.workspace.Read(ctx, material.Request{Files: []string{path}, Limit: mirror.MaxTextBytes, TooMuch: errTooLarge})
		return err != nil && ctx.Err() == nil
	})
}

var errTooLarge = failure.New("the file is too large", "")
