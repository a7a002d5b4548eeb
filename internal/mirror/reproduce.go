package mirror

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/review"
	"github.com/toby/mirror-mcp/internal/sandbox"
)

// Sandbox says whether and how findings are proved by running. Only the operator sets it.
type Sandbox struct {
	Reproduce bool
	sandbox.Options
}

// Runs are what a review has had of the sandbox, so that a replay runs no script twice, and asks the same questions.
type Runs struct {
	// Description is empty until a script's writer needs it.
	Description string `json:",omitempty"`
	// Done is by the hash of a tree and a script.
	Done map[string]run `json:",omitempty"`
	// Warning says why a script could not be run.
	Warning string `json:",omitempty"`
}

type run struct{ Outcome, Output string }

// A runner is a [review.Sandbox] on a reflection's snapshot.
type runner struct {
	*reflection
	box *sandbox.Sandbox
}

// sandbox returns nil unless findings are to be proved and can be. If they cannot, the result says why.
func (r *reflection) sandbox() review.Sandbox {
	if !r.Sandbox.Reproduce {
		return nil
	}
	box, err := r.openSandbox()
	if err != nil {
		r.warn("no finding was proved by running: " + err.Error())
		return nil
	}
	r.warn(r.state.Runs.Warning)
	return runner{r, box}
}

func (r *reflection) openSandbox() (*sandbox.Sandbox, error) {
	switch {
	case r.work.Pasted:
		return nil, failure.New("a pasted diff may not be the code that is on disk", "apply it, and review that change")
	case r.work.Snapshot == nil:
		return nil, failure.New("a script runs on a snapshot of a git repository", "review files that are in one")
	}
	return sandbox.Open(r.reading, r.Sandbox.Options, r.work.Repo, r.work.Root)
}

func (r *reflection) warn(warning string) {
	if warning != "" && !slices.Contains(r.call.Warnings, warning) {
		r.call.Warnings = append(slices.Clip(r.call.Warnings), warning)
	}
}

func (r runner) Describe() string {
	if r.state.Runs.Description == "" {
		r.state.Runs.Description = r.box.Describe(r.reading)
	}
	return r.state.Runs.Description
}

func (r runner) HasBase() bool {
	if !r.work.IsDiff {
		return false
	}
	empty, _ := r.work.Repo.TreeOf(r.reading, "") // If git fails, so does the run.
	return r.work.Snapshot.Base != empty
}

func (r runner) Run(script string, onBase bool) (outcome, output string) {
	tree, step := r.work.Snapshot.Work, "running a script"
	if onBase {
		tree, step = r.work.Snapshot.Base, "running it on the code from before the change"
	}
	runs, key := &r.state.Runs, fmt.Sprintf("%.12x", sha256.Sum256([]byte(tree+script)))
	if done, ok := runs.Done[key]; ok {
		return done.Outcome, done.Output
	}
	if r.ended { // The review will be replayed, or has failed.
		return finding.Broken, "mirror-mcp: the script was not run, since the review had ended"
	}
	if r.call.Progress != nil {
		r.call.Progress(step)
	}
	result, err := r.box.Run(r.asking, tree, script)
	done := run{cmp.Or(map[int]string{42: finding.Fails, 0: finding.Passes}[result.Status], finding.Broken), result.Output}
	if err = cmp.Or(context.Cause(r.asking), err); err != nil {
		done, runs.Warning = run{finding.Broken, "mirror-mcp: " + err.Error()}, cmp.Or(runs.Warning, "a script could not be run to its end: "+err.Error())
		r.warn(runs.Warning)
	}
	if runs.Done == nil {
		runs.Done = map[string]run{}
	}
	runs.Done[key] = done
	return done.Outcome, done.Output
}
