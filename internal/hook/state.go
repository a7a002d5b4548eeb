package hook

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/repo"
)

// A state is what the hook knows of one work tree.
type state struct {
	Sessions map[string]*session
	// Told are the findings that an agent has had, by [key]. All sessions share them, so that none goes to two.
	Told map[string]*told
	// Dismissed are the ids that were so at the last event, in order. It is nil before the first.
	Dismissed []string
	Last      *Outcome
}

// A session is one agent's share of a work tree.
type session struct {
	// Program, Transcript and Dir are for reading its transcript from another session.
	Program, Transcript, Dir string
	Began, Seen              time.Time

	// Start is what the turn's change is measured from, since the prompt that Prompt names. Open is set until the turn ends.
	Start  *repo.Mark
	Prompt string
	Open   bool
	// Reported is set once a later session has said that this turn has not ended.
	Reported bool

	// Due are the changes that are yet to be reviewed, the oldest first. Queued is set until their review has the lock.
	Due    []change
	Queued time.Time
	// Purpose is what the user asked for. Edited are the files that the transcript showed were edited, with when it did.
	Purpose string
	Edited  map[string]time.Time
	// Stamps are of the files that were taken whole.
	Stamps map[string]string

	// Waiting is for the agent, and Notices for the user. Said are the notices that are not to come again.
	Waiting []waiting
	Notices []string
	Said    []string
	// Warned has a digest of each warning that the user has had.
	Warned []string
	// Awaits are the sessions whose review was running when this one began.
	Awaits []string
}

// notify queues a notice, unless it is queued already.
func (s *session) notify(notice string) {
	if !slices.Contains(s.Notices, notice) {
		s.Notices = append(s.Notices, notice)
	}
}

// notifyOnce queues a notice, unless one on its subject has been said since the last review that was whole.
func (s *session) notifyOnce(subject, notice string) {
	if !slices.Contains(s.Said, subject) {
		s.Said = append(s.Said, subject)
		s.notify(notice)
	}
}

func (s *session) takeNotices() (notices []string) {
	notices, s.Notices = s.Notices, nil
	return notices
}

// maxPause is how long a turn that did not end is taken to go on. Hosts send no event for one that is interrupted.
const maxPause = time.Hour

func (s *session) inTurn() bool { return s.Open && time.Since(s.Seen) < maxPause }

// A worktree is where the agent works: in a repository, or else just a folder.
type worktree struct {
	// repo is nil outside a repository.
	repo *repo.Repo
	// workspace has its root set, unless the folder is no project's.
	workspace material.Workspace
	// path is that of its state.
	path string
}

// worktree finds the one that a folder is in. CLAUDE_PROJECT_DIR counts only outside a repository, since it does not follow the agent.
func (h Hook) worktree(ctx context.Context, dir string) (w worktree, err error) {
	w.workspace = h.Workspace
	w.workspace.WorkingDir, w.workspace.Offered = dir, nil
	if w.repo, err = w.workspace.Repo(ctx); err == nil {
		w.workspace.Root = filepath.Join(w.repo.Top, w.repo.Prefix)
		dir = w.workspace.Root
	} else {
		w.workspace.Offered = h.Workspace.Offered
	}
	w.path, err = cacheFile(h.Environ, "worktree-"+digest(repo.Resolve(dir)))
	return w, err
}

// mark takes a snapshot of the work tree as it is now.
func (w worktree) mark(ctx context.Context) (*repo.Mark, error) {
	move := make(chan string, 1)
	go func(git repo.Git) { move <- git.LastMove(ctx) }(w.repo.Git)
	snapshot, err := material.Take(ctx, w.repo, "HEAD")
	if mark := (&repo.Mark{Snapshot: snapshot, Move: <-move}); err == nil {
		return mark, nil
	}
	return nil, err
}

// reviewLock is held while a review runs. One at a time, so that each knows the findings of the last.
func (w worktree) reviewLock() string { return w.path + ".review" }

// update changes the work tree's state, and the event's session in it.
func (t *turn) update(ctx context.Context, w worktree, change func(*state, *session)) error {
	return update(ctx, w.path, func(all *state) {
		maps.DeleteFunc(all.Sessions, func(_ string, s *session) bool { return s == nil || time.Since(s.Seen) > repo.Lifetime })
		maps.DeleteFunc(all.Told, func(_ string, f *told) bool { return f == nil || all.Sessions[f.Session] == nil })
		if all.Sessions == nil || all.Told == nil {
			all.Sessions, all.Told = map[string]*session{}, map[string]*told{}
		}
		s := all.Sessions[t.event.sessionKey()]
		if s == nil {
			s = &session{Began: time.Now(), Seen: time.Now(), Edited: map[string]time.Time{}, Stamps: map[string]string{}}
			all.Sessions[t.event.sessionKey()] = s
		}
		change(all, s)
	})
}

// see notes that a session has had an event.
func (s *session) see(event Event) {
	s.Seen, s.Program, s.Dir = time.Now(), event.Host.Program, event.Dir
	if event.Transcript != "" { // Copilot CLI's prompt event has none.
		s.Transcript = event.Transcript
	}
}
