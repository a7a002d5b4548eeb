package mirror

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/review"
	"github.com/toby/mirror-mcp/internal/strategy"
)

// Prove runs a finding's script on the code as it is now, and first has one written if need be.
// What is uncommitted counts as the change. The call needs only its workspace and progress.
func (e *Engine) Prove(ctx context.Context, call Call, f finding.Finding) (finding.Finding, Metadata, error) {
	call.Request = Request{Strategy: "review", Diff: "HEAD"}
	r, done, err := e.begin(ctx, call)
	if errors.Is(err, material.ErrNoChange) {
		call.Diff = ""
		r, done, err = e.begin(ctx, call)
	}
	if err != nil {
		return f, Metadata{}, err
	}
	defer done()
	box, err := r.openSandbox()
	if err != nil {
		return f, Metadata{}, err
	}
	in := review.Input{Work: r.work, Depth: 1, Options: review.Options{Project: project{r.reading, r.work}, Sandbox: runner{r, box}}}
	proved := review.Prove(in, r.ask, f)
	m := newResult(r.call.Request, r.work, r.rounds, strategy.Conclusion{}).Metadata
	m.ReflectionTimeMS = time.Since(r.state.Started).Milliseconds()
	switch first := r.rounds.firstFailure(); {
	case first != nil:
		err = first
	case r.state.Runs.Warning != "":
		err = errors.New(r.state.Runs.Warning)
	case proved.Reproduction == f.Reproduction:
		err = failure.New("no script could be read from the model", "try again, or with a stronger --model")
	}
	return proved, m, cmp.Or(context.Cause(ctx), err)
}
