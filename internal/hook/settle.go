package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/text"
)

// settle records how the review of a change ended.
func (t *turn) settle(ctx context.Context, all *state, s *session, c change, result *mirror.Result, err error) {
	if err != nil {
		s.fail(err)
		all.Last = &Outcome{At: time.Now(), Failure: err.Error()}
		return
	}
	s.Due = slices.DeleteFunc(s.Due, func(due change) bool { return due.ID == c.ID })
	if names := unread(result.Work.Skipped); names != nil {
		s.notify("not all of the change was read: " + text.SomeOf(names, maxNames))
	}
	if result.Verdict == "" {
		return
	}
	all.Last = &Outcome{At: time.Now(), Verdict: result.Verdict, Metadata: result.Metadata}
	all.Last.Metadata.Read, all.Last.Metadata.Skipped = nil, nil
	t.collect(ctx, all, s, c, result)
	if !result.Metadata.Incomplete {
		s.Said = nil
		s.passOn(result)
		return
	}
	left := slices.Compact(slices.Sorted(slices.Values(append(result.Unreviewed, unchecked(result)...))))
	s.Due = slices.Insert(s.Due, 0, c.part(result.Work, left...))
	s.notifyOnce("incomplete", fmt.Sprintf("the review of %s was not finished, and is tried again after the next turn: %s",
		text.SomeOf(left, maxNames), strings.Join(result.Metadata.Warnings, "; ")))
}

// passOn tells the user, once each, the warnings of a review that does not hold: of a finding that was dropped or left unchecked, or not kept or proved.
func (s *session) passOn(result *mirror.Result) {
	for _, warning := range result.Metadata.Warnings {
		if result.Verdict != finding.Holds && !slices.Contains(s.Warned, digest(warning)) {
			s.Warned = append(s.Warned, digest(warning))
			s.notify("the review warns: " + warning)
		}
	}
}

var errQuit = errors.New("the host quit while it ran")

// orQuit returns [errQuit] in place of a review's own end, if the host has cut it short.
func orQuit(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return errQuit
	}
	return err
}

// fail tells the user of a review that failed. If the host quit, the next session says what is unreviewed.
func (s *session) fail(err error) {
	if s.Queued = (time.Time{}); !errors.Is(err, errQuit) {
		s.notifyOnce(failure.Of(err).What, fmt.Sprintf("the review failed, and is tried again after the next turn: %v. "+
			"To check the model: mirror-mcp doctor. To name another, set MIRROR_MODEL; to stop the reviews, MIRROR_HOOK=off", err))
	}
}

func unread(skipped []material.Skip) (names []string) {
	for _, skip := range skipped {
		if skip.Reviewable {
			names = append(names, fmt.Sprintf("%s (%s)", skip.Path, skip.Reason))
		}
	}
	return names
}

// unchecked returns the files of the findings above low whose check failed.
func unchecked(result *mirror.Result) (names []string) {
	for _, f := range result.Findings {
		if f.Serious() && !f.Checked {
			names = append(names, f.File)
		}
	}
	return names
}
