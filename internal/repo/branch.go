package repo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Branch returns the ref that HEAD names, such as refs/heads/main, or nothing if HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	head, _ := os.ReadFile(filepath.Join(r.GitDir, "HEAD")) // It saves starting git. With reftable, it is a stub.
	if ref, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: "); ok && ref != "refs/heads/.invalid" {
		return ref, nil
	}
	ref, err := r.Line(ctx, "symbolic-ref", "--quiet", "HEAD")
	if errors.Is(err, ErrNo) {
		return "", nil
	}
	return ref, err
}

// Worktree returns git's own name for this work tree, which outlasts a move. The main one has none.
func (r *Repo) Worktree() string {
	if r.GitDir == r.CommonDir {
		return ""
	}
	return filepath.Base(r.GitDir)
}

// IsID reports whether a text has the form of an object's id, so that git cannot take it for anything else.
func IsID(text string) bool { return len(text) >= 40 && strings.Trim(text, "0123456789abcdef") == "" }

// A Fork is another branch's tip, and the last commit that it shares with HEAD.
type Fork struct{ Base, Tip string }

// Forks returns the latest n branches that hold a commit, and have others that HEAD lacks.
func (r *Repo) Forks(ctx context.Context, commit string, n int) (forks []Fork) {
	if !IsID(commit) {
		return nil
	}
	// The commit may have been rebased away, and HEAD may have none.
	tips, _ := r.Output(ctx, "for-each-ref", "--contains="+commit, "--no-merged=HEAD", "--sort=-committerdate", "--count="+strconv.Itoa(n), "--format=%(objectname)", "refs/heads")
	for tip := range strings.FieldsSeq(tips) {
		if base, err := r.Line(ctx, "merge-base", "HEAD", tip); err == nil {
			forks = append(forks, Fork{base, tip})
		}
	}
	return forks
}
