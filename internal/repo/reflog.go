package repo

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A move is one entry of HEAD's reflog: the only record of which commits were made here, and which were brought in.
type move struct {
	from, to string
	// action is such as "commit (amend)", "checkout" or "pull --rebase (pick)".
	action string
}

// maxMoves bounds how far back the reflog is read. A rebase makes an entry for each commit.
const maxMoves = 1000

// reflog returns HEAD's last n entries, the last first. There are none before the first commit, or if it is turned off.
func (g Git) reflog(ctx context.Context, n int) []string {
	entries, _ := g.Names(ctx, "log", "--walk-reflogs", "-z", "--no-show-signature", "--no-color", "--date=unix", "--format=%H %gd %gs", "--max-count="+strconv.Itoa(n), "HEAD", "--")
	return entries
}

// LastMove returns the newest entry of HEAD's reflog, for a [Mark].
func (g Git) LastMove(ctx context.Context) string { return strings.Join(g.reflog(ctx, 1), "") }

// movesSince returns where HEAD has gone since a mark, in order.
func (r *Repo) movesSince(ctx context.Context, start Mark) (moves []move) {
	entries := r.reflog(ctx, maxMoves)
	if i := slices.Index(entries, start.Move); i >= 0 {
		entries = entries[:i]
	} else if start.Move != "" { // The log was cut, so it is not known which entries are new.
		return nil
	}
	from := start.To
	for _, entry := range slices.Backward(entries) {
		to, rest, _ := strings.Cut(entry, " ")
		_, message, _ := strings.Cut(rest, " ")
		if action, _, _ := strings.Cut(message, ":"); to != from {
			moves = append(moves, move{from, to, action})
		}
		from = to
	}
	return moves
}

// isCommit reports whether the move made a commit out of work that was done here.
func (m move) isCommit() bool {
	return strings.HasPrefix(m.action, "commit") || m.action == "revert" || m.action == "am"
}

// bringsIn reports whether a move may have put others' work in the files. Going back, as to squash commits, does not.
func (r *Repo) bringsIn(ctx context.Context, m move) bool {
	return !m.isCommit() && (m.action != "reset" || !r.isAncestor(ctx, m.to, m.from))
}

func (r *Repo) isAncestor(ctx context.Context, commit, of string) bool {
	_, err := r.Output(ctx, "merge-base", "--is-ancestor", commit, of)
	return err == nil
}

// LeftBehind reports whether a commit is on a branch, and not in head. One that was amended or rebased is on none.
func (r *Repo) LeftBehind(ctx context.Context, commit, head string) bool {
	if commit == head || commit == "" || r.isAncestor(ctx, commit, head) {
		return false
	}
	branch, _ := r.Line(ctx, "for-each-ref", "--count=1", "--contains", commit, "refs/heads")
	return branch != ""
}
