package proc

import (
	"context"
	"os/exec"
	"sync"
)

// Start starts cmd, apart from our terminal, and returns a function that kills it and all that it has started.
// The caller must call that, and may do so more than once. It also happens when ctx ends, or if we are killed.
// On Unix the temporary folders, if any, are then removed in our place. The caller still waits for cmd.
func Start(ctx context.Context, cmd *exec.Cmd, temporary ...string) (kill func(), err error) {
	end, err := startTree(cmd, temporary)
	if err != nil {
		return nil, err
	}
	end = sync.OnceFunc(end)
	stop := context.AfterFunc(ctx, end)
	return func() {
		stop()
		end()
	}, nil
}
