package eval

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/text"
)

// The bounds of a small fix, and of the search for them.
const (
	maxChanged   = 20
	maxFileBytes = 60_000
	maxCommits   = 5000
)

const (
	landing = "A finding counts if it is above low, and within three lines of what the fix changed. " +
		"It may be about something else there: the false alarms, on the same lines once mended, show how often."
	hindsight = "This cannot show bugs that no one has fixed, or that span files, and a fixed file may hold others. " +
		"Commits are picked by their words, so some may be no fix. A model may have seen public code, fixes included."
)

var (
	saysFix   = text.Pattern(`(?i)\A[^\n]*\b(?:(?:bug|hot)?fix(?:e[sd])?|bugs?|regression|crash(?:es)?)\b|(?m)^fixes:? \S*#\d`)
	saysNoBug = text.Pattern(`(?i)\A[^\n]*\b(?:typos?|spelling|docs?|docstrings?|documentation|changelog|comments?|style|formatting|typing|` +
		`\w*lint(?:er|ing)?|ruff|flake8|mypy|pyright|clippy|flaky|revert|chore|ci)\b`)
	sourceName = text.Pattern(`\.(?:c|cc|cpp|cxx|h|hpp|cs|clj|dart|erl|exs?|fs|go|hs|java|jl|[cm]?[jt]sx?|kt|lua|mm?|ml|php|p[lm]|ps1|py|[rR]|rb|rs|scala|(?:ba)?sh|sql|svelte|swift|vue|zig)$`)
	notProduct = text.Pattern(`(?i:(?:^|[/._-])(?:tests?|specs?|testdata|e2e|conftest)[/._-]|^docs?/)|[a-z](?:Tests?|Spec)\.`)
	noCode     = text.Pattern(`^\s*(?:$|//|/\*|\*(?:$|[ /])|#(?:$| )|-- )`)
)

// Fixes returns a repository's last n small fixes: commits that say they are one, and change
// a few lines of one source file, besides tests. The file is to fit in one part of a review.
func Fixes(ctx context.Context, w material.Workspace, n, partSize int) (*Suite, error) {
	repo, err := openRepository(ctx, w)
	if err != nil {
		return nil, fmt.Errorf("--git needs a git repository: %w", err)
	}
	log, err := repo.Output(ctx, "rev-list", "--min-parents=1", "--max-parents=1", fmt.Sprint("--max-count=", maxCommits), "--format=%B%x00", "--ignore-missing", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	suite := &Suite{strategy: "review", noun: "fix", notes: []string{landing, hindsight}}
	for entry := range strings.SplitSeq(log, "\x00\n") {
		commit, message, _ := strings.Cut(strings.TrimPrefix(entry, "commit "), "\n")
		if !saysFix().MatchString(message) || saysNoBug().MatchString(message) {
			continue
		}
		fix, err := repo.fix(ctx, commit, min(maxFileBytes, partSize))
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

func (r *repository) fix(ctx context.Context, commit string, maxBytes int) (item, error) {
	list, err := r.Output(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--relative", commit+"^", commit, "--")
	if err != nil {
		return item{}, err
	}
	names := slices.DeleteFunc(strings.Split(list, "\x00"), func(name string) bool {
		return !sourceName().MatchString(path.Base(name)) || notProduct().MatchString(name)
	})
	if len(names) != 1 {
		return item{}, errNotSmall
	}
	versions := []*version{{r, commit + "^", names[0]}, {r, commit, names[0]}}
	var texts []string
	for _, v := range versions {
		data, err := r.read(ctx, v.commit, v.name, maxBytes)
		if err != nil {
			return item{}, err
		}
		s, _ := text.Decode(v.name, data)
		if texts = append(texts, s); s == "" || tooLong(s) || text.IsBinary(s) {
			return item{}, errNotSmall
		}
	}
	cases, changed := twins(texts[0], texts[1])
	if len(changed) > maxChanged || len(slices.DeleteFunc(changed, noCode().MatchString)) == 0 {
		return item{}, errNotSmall
	}
	for i := range cases {
		cases[i].request.Answer, cases[i].past = "", versions[i]
	}
	return item{commit[:8] + " " + names[0], cases}, nil
}
