package mirror

import (
	"context"

	"github.com/toby/mirror-mcp/internal/finding"
)

// History says where findings are kept.
type History struct{}

// Recall says which of the history's findings a call checks again.
type Recall struct{}

// Memory is what a review was told of the history, which must not shift between its round trips.
type Memory struct{}

func (r *reflection) recall() []finding.Kept { return nil }

func (r *reflection) remember(context.Context, *Result) {}
