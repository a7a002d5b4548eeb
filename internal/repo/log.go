package repo

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A Logged is a commit with its message.
type Logged struct{ ID, Message string }

// Log returns the last n commits up to HEAD that have one parent, the newest first.
func (r *Repo) Log(ctx context.Context, n int) (log []Logged, err error) {
	entries, err := r.Names(ctx, "rev-list", "--min-parents=1", "--max-parents=1", "--max-count="+strconv.Itoa(n), "--encoding=UTF-8", "--format=%B%x00", "--ignore-missing", "HEAD", "--")
	for _, entry := range entries {
		if id, message, ok := strings.Cut(strings.TrimPrefix(strings.TrimSpace(entry), "commit "), "\n"); ok {
			log = append(log, Logged{id, message})
		}
	}
	return log, err
}

// ErrNoOwnChange is the error of a merge, and of a commit whose parent a shallow clone lacks.
var ErrNoOwnChange = errors.New("the commit has no one parent to compare it with")

// OfCommit returns the change that one commit made. A first commit adds its files.
func (r *Repo) OfCommit(ctx context.Context, id string) (s Snapshot, err error) {
	commit, err := r.Output(ctx, "cat-file", "commit", id) // Only this names the parent that a shallow clone hides.
	if err != nil {
		return s, err
	}
	header, _, _ := strings.Cut(commit, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		switch name, value, _ := strings.Cut(line, " "); {
		case name == "tree":
			s.To, s.Work = id, value
		case name == "parent" && s.From != "":
			return s, ErrNoOwnChange
		case name == "parent":
			s.From = value
		}
	}
	if s.Base, err = r.TreeOf(ctx, s.From); err != nil && ctx.Err() == nil {
		return s, ErrNoOwnChange
	}
	return s, err
}

// An Origin is where a line stood in the commit that brought it in.
type Origin struct {
	Commit, Path string
	Line         int
}

var blamed = text.Pattern(`(?ms)^([0-9a-f]{40,}) (\d+) \d+.*?^filename ([^\n]*)\n\t`)

// Blame returns the origins of some lines of a commit's file. It looks past changes of white space, and the commits to skip.
func (r *Repo) Blame(ctx context.Context, commit, path string, lines []int, skip []string) (origins []Origin, err error) {
	args := []string{"blame", "--line-porcelain", "-w", "--no-textconv", "--no-ignore-revs-file"}
	for _, line := range lines {
		args = append(args, fmt.Sprintf("-L%d,%[1]d", line))
	}
	for _, id := range skip {
		args = append(args, "--ignore-rev="+id)
	}
	out, err := r.Output(ctx, append(args, commit, "--", path)...)
	for _, m := range blamed().FindAllStringSubmatch(out, -1) {
		o := Origin{Commit: m[1], Path: m[3]}
		if unquoted, err := strconv.Unquote(o.Path); err == nil && o.Path[0] == '"' {
			o.Path = unquoted
		}
		o.Line, _ = strconv.Atoi(m[2])
		origins = append(origins, o)
	}
	return origins, err
}

// Newest returns the last of some commits: one that none of the others descends from.
func (r *Repo) Newest(ctx context.Context, ids []string) (string, error) {
	return r.Line(ctx, append(append([]string{"rev-list", "--date-order", "--max-count=1"}, ids...), "--")...)
}

// Elsewhere returns the variables under which git takes another folder for the repository's work tree.
func (r *Repo) Elsewhere(folder string) []string {
	return []string{"GIT_DIR=" + r.GitDir, "GIT_WORK_TREE=" + folder}
}
