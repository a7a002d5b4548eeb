package repo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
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
