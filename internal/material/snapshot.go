package material

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/toby/mirror-mcp/internal/repo"
)

// takeSnapshot fixes the trees that the diff, the rules and look-ups are read from.
func (r *reader) takeSnapshot() error {
	name := strings.TrimSpace(r.Request.Diff)
	r.Pasted = strings.Contains(name, "\n")
	r.IsDiff = name != "" || r.Request.Snapshot != nil
	switch fromGit := r.IsDiff && !r.Pasted; {
	case fromGit && r.Repo == nil:
		return r.noRepo
	case r.Snapshot != nil: // An earlier round trip took it.
		return nil
	case r.Request.Snapshot != nil:
		r.Snapshot = r.Request.Snapshot
		return r.Repo.Reopen(r.ctx, *r.Snapshot)
	case !fromGit && (r.Repo == nil || r.Request.Use == AsEvidence):
		return nil
	case !fromGit:
		name = "HEAD"
	}
	snapshot, err := Take(r.ctx, r.Repo, name)
	if err != nil && r.ctx.Err() == nil && (!r.IsDiff || r.Pasted) { // The work itself is at hand.
		r.warn("nothing outside the work can be looked up: " + err.Error())
		return nil
	}
	r.Snapshot = &snapshot
	return err
}

// Take is [repo.Repo.Take], less the files that hold secrets or are too large to review.
func Take(ctx context.Context, in *repo.Repo, name string) (repo.Snapshot, error) {
	return in.Take(ctx, name, func(edits []repo.Edit) []repo.Omission { return omit(in.Prefix, edits) })
}

// The bounds of the untracked files that a snapshot copies. They leave room for images beside all that a review can read.
const (
	maxUntrackedFileBytes = 4 << 20
	maxUntrackedBytes     = 32 << 20
	maxUntrackedFiles     = 2 * maxFiles
)

func omit(prefix string, edits []repo.Edit) (omitted []repo.Omission) {
	first, rest := []repo.Edit{}, []repo.Edit{}
	for _, e := range edits {
		if IsSource(e.Path) && !inVendorFolder(e.Path) {
			first = append(first, e)
		} else {
			rest = append(rest, e)
		}
	}
	var bytes, files int64
	for _, e := range append(first, rest...) {
		name := strings.TrimPrefix(e.Path, prefix)
		var err error
		switch {
		case e.Info == nil: // Even a secret's deletion, or git could not tell that it was renamed.
		case IsSecret(name):
			err = refuseName(name)
		case !e.Info.Mode().IsRegular():
		case e.Info.Size() > maxFileBytes:
			err = refuseLarge(name, e.File, oversized)
		case e.Untracked && (e.Info.Size() > maxUntrackedFileBytes || bytes+e.Info.Size() > maxUntrackedBytes || files == maxUntrackedFiles):
			err = refuseLarge(name, e.File, noRoom)
		default:
			if err = refuseToCopy(name, e.File); err == nil && e.Untracked {
				bytes, files = bytes+e.Info.Size(), files+1
			}
		}
		if err != nil {
			why, stamp := refusalOf(err), fmt.Sprint(e.Info.Size(), e.Info.ModTime().UnixNano())
			omitted = append(omitted, repo.Omission{Path: e.Path, Reason: why.reason, Unread: why.reviewable, Stamp: stamp})
		}
	}
	return omitted
}

// refuseToCopy returns why a file must stay out of a snapshot. A binary one need not: a script may use it.
func refuseToCopy(name, file string) error {
	_, _, err := readText("", file, name)
	if errors.Is(err, binaryFile) || errors.Is(err, binarySource) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// refuseLarge returns why a large file is left out, unless it would not have been reviewed at any size.
func refuseLarge(name, file string, why refusal) error {
	if inVendorFolder(name) {
		return vendored
	}
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 8<<10))
	_, _, err = decode(name, start)
	return cmp.Or(refuseName(name), err, error(why))
}
