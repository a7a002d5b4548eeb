package hook

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/repo"
)

// A waiting finding is one that no agent has been told of.
type waiting struct {
	finding.Finding
	// Path is where its file lies, and Lines are its lines as they were reviewed. They are empty if it has none on disk.
	Path, Lines string
	// Commit is set if it lies on another branch.
	Commit string
	// From is reviewed again if those lines change.
	From change
	// Shown is set once the user knows that it waits.
	Shown bool
}

// A told finding is one that an agent has had.
type told struct {
	ID, Path, Lines string
	Session         string
	At              time.Time
	// Rechecked is set once the agent's next change has been reviewed. Stays is set if the user knows that it is still there.
	Rechecked, Stays bool
}

// key says which findings are the same. With no history there are no ids, and a reviewer's title differs each time.
func key(f finding.Finding) string {
	return cmp.Or(f.ID, digest(f.File, strings.Join(strings.Fields(f.Quote), " ")))
}

// collect sorts a review's findings into those that the agent is to have, and those that it has had.
func (t *turn) collect(ctx context.Context, all *state, s *session, c change, result *mirror.Result) {
	for _, closed := range result.Closed {
		if closed.State != finding.Dismissed { // If it comes back, it is news.
			delete(all.Told, closed.ID)
		}
		for _, each := range all.Sessions {
			each.Waiting = slices.DeleteFunc(each.Waiting, func(w waiting) bool { return w.ID == closed.ID })
		}
	}
	known := map[string]bool{}
	for _, each := range all.Sessions {
		for _, w := range each.Waiting {
			known[key(w.Finding)] = true
		}
	}
	for i, f := range slices.Concat(result.Findings, result.Elsewhere) {
		switch had := all.Told[key(f)]; {
		case !f.Blocks(), known[key(f)]:
		case had != nil && f.State != finding.New: // One that another review closed is news when it comes back.
			if t.precedes(had, c) && f.Checked && !had.Stays {
				had.Stays = true
				s.notify(fmt.Sprintf("a fault is still there after the agent's change: %s", t.describe(f)))
			}
		case i < len(result.Findings):
			w := newWaiting(ctx, f, c, result)
			owner := all.owner(s, w.Path, c)
			owner.Waiting = append(owner.Waiting, w)
		}
	}
	maps.DeleteFunc(all.Told, func(_ string, had *told) bool {
		had.Rechecked = had.Rechecked || t.precedes(had, c) && !result.Metadata.Incomplete
		return had.ID == "" && locate(had.Path, had.Lines, 0) < 0
	})
}

func newWaiting(ctx context.Context, f finding.Finding, c change, result *mirror.Result) waiting {
	w := waiting{Finding: f, Path: filepath.Join(result.Work.Root, f.File), From: c.part(result.Work, f.File)}
	if c.Snapshot != nil && !c.Snapshot.AtHead {
		w.Commit = c.Snapshot.To
	} else if file, ok := result.Work.File(ctx, f.File, f.Line); ok && f.Line >= file.First {
		lines := strings.Split(strings.ReplaceAll(file.Text, "\r", ""), "\n")
		first := min(max(f.Line-max(file.First, 1), 0), len(lines))
		w.Lines = strings.Join(lines[first:min(first+strings.Count(strings.TrimSpace(f.Quote), "\n")+1, len(lines))], "\n")
	}
	return w
}

// owner returns the session that is to have a finding: the one whose transcript edited the file, else the one that found it.
func (all *state) owner(finder *session, path string, c change) *session {
	if finder.Edited[path].After(c.Began) {
		return finder
	}
	for _, key := range slices.Sorted(maps.Keys(all.Sessions)) {
		if s := all.Sessions[key]; s.Edited[path].After(c.Began) || s.inTurn() && s.isEditing(path) {
			return s
		}
	}
	return finder
}

// isEditing reports whether the turn that is running has edited a file.
func (s *session) isEditing(path string) bool {
	record, err := transcript.Peek(transcript.Source{Format: hosts[s.Program].Format, Path: s.Transcript, Dir: s.Dir})
	if err != nil {
		return false
	}
	files, _ := record.Edited()
	return slices.ContainsFunc(files, func(file string) bool { return repo.Resolve(file) == path })
}
