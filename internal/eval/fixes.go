package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// The bounds of a small fix, and of the search for them.
const (
	maxChanged   = 20
	maxFileBytes = 60_000
	maxCommits   = 5000
)

const (
	landing = "A finding counts if it is above low, and within three lines of where the fixed lines stood. " +
		"It may be about something else there: the false alarms, on the same lines once fixed, show how often."
	hindsight = "This cannot show bugs that no one has fixed, or that span files, and a fixed file may hold others. " +
		"Commits are picked by their words, so some may be no fix, and a fault may be older than the last commit to write its lines. " +
		"A model may have seen public code, fixes included."
)

var (
	saysFix   = text.Pattern(`(?i)\A[^\n]*\b(?:(?:bug|hot)?fix(?:e[sd])?|bugs?|regression|crash(?:es)?)\b|(?m)^fixes:? \S*#\d`)
	saysNoBug = text.Pattern(`(?i)\A[^\n]*\b(?:typos?|spelling|docs?|docstrings?|documentation|changelog|comments?|style|formatting|typing|` +
		`\w*lint(?:er|ing)?|ruff|flake8|mypy|pyright|clippy|flaky|revert|chore|ci|fix\w*:? (?:\w+ )?tests?)\b`)
	sourceName = text.Pattern(`\.(?:c|cc|cpp|cxx|h|hpp|cs|clj|dart|erl|exs?|fs|go|hs|java|jl|[cm]?[jt]sx?|kt|lua|mm?|ml|php|p[lm]|ps1|py|[rR]|rb|rs|scala|(?:ba)?sh|sql|svelte|swift|vue|zig)$`)
	notProduct = text.Pattern(`(?i:(?:^|[/._-])(?:tests?|specs?|testdata|e2e|conftest)[/._-]|^docs?/)|[a-z](?:Tests?|Spec)\.`)
)

// Fixes returns a repository's last n small fixes: commits that say they are one, and change
// a few lines of one source file, besides tests. The file is to fit in one part of the engine's reviews.
func Fixes(ctx context.Context, w material.Workspace, engine *mirror.Engine, n int) (*Suite, error) {
	git, err := w.Repo(ctx)
	if err != nil {
		return nil, fmt.Errorf("--git needs a git repository: %w", err)
	}
	log, err := git.Log(ctx, maxCommits)
	if err != nil {
		return nil, err
	}
	r, suite := &repository{git, w, engine}, &Suite{strategy: "review", noun: "fix", notes: []string{landing, hindsight}}
	for _, c := range log {
		if !saysFix().MatchString(c.Message) || saysNoBug().MatchString(c.Message) {
			continue
		}
		fix, err := r.fix(ctx, c.ID)
		if errors.Is(err, errNotSmall) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if suite.items = append(suite.items, fix); len(suite.items) == n {
			return suite, nil
		}
	}
	if suite.items == nil {
		return nil, fmt.Errorf("no small fix was found: a commit with fix, bug, crash or regression in its subject, which changes up to %d lines "+
			"of one source file besides tests; in a shallow clone, run git fetch --unshallow", maxChanged)
	}
	suite.notes = append(suite.notes, fmt.Sprintf("Of the %d small fixes asked for, the history has only %d.", n, len(suite.items)))
	return suite, nil
}

var errNotSmall = errors.New("not a small fix")

// fix returns a commit's fault, and as its control the file after the fix.
func (r *repository) fix(ctx context.Context, id string) (item, error) {
	before, after, err := r.fixedFile(ctx, id)
	if err != nil {
		return item{}, err
	}
	unfit := func(s string) bool { return s == "" || len(s) > min(maxFileBytes, r.engine.PartSize) || tooLong(s) }
	if unfit(before.text) || unfit(after.text) || sameCode(before.code, after.code) {
		return item{}, errNotSmall
	}
	cases, changed := twins(before.text, after.text)
	if changed > maxChanged {
		return item{}, errNotSmall
	}
	for i, v := range []*version{before, after} {
		cases[i].request.Answer, cases[i].file, cases[i].past = "", v.name(), v
	}
	if origin, err := r.origin(ctx, before, after); err == nil {
		cases[0] = origin
	} else if !errors.Is(err, errNoOrigin) {
		return item{}, err
	}
	return item{id[:8] + " " + after.name(), cases}, nil
}

// fixedFile returns the one source file that a commit changed, besides tests.
func (r *repository) fixedFile(ctx context.Context, id string) (before, after *version, err error) {
	change, err := r.OfCommit(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	files, err := r.Changes(ctx, change.Base, change.Work, r.Prefix)
	if err != nil {
		return nil, nil, err
	}
	files = slices.DeleteFunc(files, func(c repo.Change) bool {
		return !sourceName().MatchString(c.Path()) || notProduct().MatchString(strings.TrimPrefix(c.Path(), r.Prefix))
	})
	if len(files) != 1 {
		return nil, nil, errNotSmall
	}
	return r.versions(ctx, change, files[0].Path())
}
