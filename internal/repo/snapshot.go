package repo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
)

// A Snapshot is two fixed trees, so that the user can go on editing. It survives JSON.
type Snapshot struct {
	Base, Work string
	// From is the base's commit, and To the last one in the work. Either is empty if there is none.
	From, To string
	// AtHead is set if the work is HEAD, or stands on it.
	AtHead bool
	// Merging has HEAD and what is being merged into it. The change is then what differs from all of them.
	Merging []string `json:",omitempty"`
	// Untracked are the files of the work that git does not track yet.
	Untracked []string `json:",omitempty"`
	// Omitted are the changed files that were not copied. The work has what was last staged of them.
	Omitted []Omission `json:",omitempty"`
	// Submodules are those whose files the trees hold in place of a pointer.
	Submodules []Submodule `json:",omitempty"`
	// Stored is set if the trees need our own object folder.
	Stored bool `json:",omitempty"`
	// Upstream is set if the branch that was named lags it, so that the change holds others' commits.
	Upstream string `json:",omitempty"`
}

// An Omission is a changed path that a snapshot does not hold.
type Omission struct {
	Path, Reason string
	// Unread is set if a review is not whole without it.
	Unread bool `json:",omitempty"`
	// Stamp differs once the file has changed again.
	Stamp string `json:",omitempty"`
}

// Take fixes the change that a name stands for: HEAD, staged, a branch or commit, A..B or A...B.
func (r *Repo) Take(ctx context.Context, name string, omit Omitter) (s Snapshot, err error) {
	from, to, ranged := strings.Cut(name, "..")
	to, forked := strings.CutPrefix(to, ".")
	switch {
	case strings.EqualFold(name, "staged"):
		return r.staged(ctx)
	case strings.EqualFold(name, "HEAD"):
		return r.uncommitted(ctx, omit)
	}
	start, err := r.Commit(ctx, cmp.Or(from, "HEAD"))
	if err != nil {
		return s, err
	}
	if s.To, err = r.Commit(ctx, cmp.Or(to, "HEAD")); err != nil {
		return s, err
	}
	ends := []string{s.To}
	if !ranged {
		ends = append(ends, r.mergeHeads()...)
	}
	if forked || !ranged {
		if start, err = r.Line(ctx, append([]string{"merge-base", start}, ends...)...); err != nil {
			return s, failure.New("the revisions share no history",
				"git finds no fork point for %q; in a shallow clone, run git fetch --unshallow, or pass A..B", name).Because(failure.ErrInvalid)
		}
	}
	if ranged {
		head, _ := r.Commit(ctx, "HEAD") // There may be none.
		s.AtHead = head == s.To
		s.Work, err = r.TreeOf(ctx, s.To)
	} else {
		s, err = r.uncommitted(ctx, omit)
	}
	if err != nil {
		return s, err
	}
	s.From, s.Merging, s.Upstream = start, nil, r.upstreamAhead(ctx, from, start, ends)
	if s.Base, err = r.TreeOf(ctx, start); err == nil {
		s.Base, err = r.Expand(ctx, s.Base, s.Submodules)
	}
	return s, err
}

// upstreamAhead returns a branch's upstream, if the work holds commits of it that come after start.
func (r *Repo) upstreamAhead(ctx context.Context, branch, start string, ends []string) string {
	upstream, _ := r.Line(ctx, "for-each-ref", "--format=%(upstream)", "--count=1", "refs/heads/"+strings.TrimPrefix(branch, "refs/heads/"))
	if branch == "" || upstream == "" {
		return ""
	}
	fork, err := r.Line(ctx, append([]string{"merge-base", upstream}, ends...)...)
	if err != nil {
		return ""
	}
	if others, _ := r.Line(ctx, "rev-list", "--max-count=1", fork, "^"+start); others == "" {
		return ""
	}
	return strings.TrimPrefix(strings.TrimPrefix(upstream, "refs/remotes/"), "refs/heads/")
}

// mergeHeads returns the commits that are being merged.
func (r *Repo) mergeHeads() []string {
	data, _ := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD")) // It is there only during a merge.
	return slices.DeleteFunc(strings.Fields(string(data)), func(id string) bool { return strings.Trim(id, "0123456789abcdef") != "" })
}

// onHead starts the snapshot of work that stands on a commit, or on none.
func (r *Repo) onHead(ctx context.Context, head string) (s Snapshot, err error) {
	s = Snapshot{From: head, To: head, AtHead: true}
	if merged := r.mergeHeads(); len(merged) > 0 && head != "" {
		s.Merging = append([]string{head}, merged...)
	}
	s.Base, err = r.TreeOf(ctx, head)
	s.Work = s.Base
	return s, err
}

func (r *Repo) staged(ctx context.Context) (Snapshot, error) {
	head, _ := r.Commit(ctx, "HEAD") // There may be none yet.
	s, err := r.onHead(ctx, head)
	if err == nil {
		err = r.withIndex(r.index, func(git Git) error { return s.writeWork(ctx, git) })
	}
	return s, err
}

// writeWork makes the work of a temporary index. A file with a conflict stays as HEAD has it.
func (s *Snapshot) writeWork(ctx context.Context, git Git) (err error) {
	s.Stored = true
	if s.Work, err = git.Line(ctx, "write-tree"); err == nil || ctx.Err() != nil {
		return err
	}
	conflicts, _ := git.Names(ctx, "ls-files", "-z", "--unmerged")
	if len(conflicts) == 0 {
		return unwritten(err)
	}
	var removed, ours []Entry
	for _, line := range conflicts {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // Mode, id and stage.
		if len(removed) == 0 || removed[len(removed)-1].Path != path {
			removed = append(removed, Entry{Path: path})
			s.Omitted = append(s.Omitted, Omission{Path: path, Reason: "has a merge conflict", Unread: true})
		}
		if fields[2] == "2" {
			ours = append(ours, Entry{Mode: fields[0], ID: fields[1], Path: path})
		}
	}
	s.Work, err = git.writeTree(ctx, s.Base, append(removed, ours...))
	return err
}

// ErrGone is the failure of a snapshot that was swept away, or taken on another machine.
var ErrGone = failure.New("the snapshot is gone", "call again")

// Reopen makes an earlier snapshot readable.
func (r *Repo) Reopen(ctx context.Context, s Snapshot) error {
	if s.Stored {
		if err := r.OpenStore(); err != nil {
			return err
		}
	}
	for _, sub := range s.Submodules {
		r.readAlso(sub.Objects)
	}
	out, err := r.Reading(s.Base+"\n"+s.Work+"\n").Output(ctx, "cat-file", "--batch-check=%(objecttype)")
	if err == nil && out != "tree\ntree\n" {
		return ErrGone
	}
	return err
}
