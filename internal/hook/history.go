package hook

import (
	"context"

	"github.com/toby/mirror-mcp/internal/mirror"
)

func (t *turn) recall(*state, change) mirror.Recall { return mirror.Recall{} }

func (t *turn) noteDismissals(context.Context, worktree, *state, *session) {}
