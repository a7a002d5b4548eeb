package mirror

import (
	"context"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/review"
)

// read gathers what files and diff name, and cuts it into parts for a review.
func (e *Engine) read(ctx context.Context, call Call) (*material.Material, error) {
	request := material.Request{
		Files: call.Files, Diff: call.Diff, Directory: call.Directory, Snapshot: call.Snapshot, Exclude: e.Exclude, Only: e.Only,
		Use:     call.strategy().Material,
		Limit:   MaxTextBytes - call.size(),
		TooMuch: failure.New("the text is over the limit of 4 MiB", "name fewer files, or a smaller diff").Because(failure.ErrInvalid),
	}
	if call.State != nil {
		request.Pin = call.State.Material
	}
	if e.PartSize < request.Limit && request.Use == material.AsEvidence {
		request.Limit = e.PartSize
		request.TooMuch = failure.New("files and diff are over the limit of --part-size",
			"they may come to %d bytes; name less, such as path:10-40, use the strategy review, which works in parts, or raise --part-size", e.PartSize).Because(failure.ErrInvalid)
	}
	work, err := call.Workspace.Read(ctx, request)
	if err == nil && request.Use == material.ForReview {
		work.Cut(present(call.Answer), e.PartSize, review.PartsPerDepth*call.depth())
	}
	return work, err
}
