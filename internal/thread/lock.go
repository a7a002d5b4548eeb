package thread

import (
	"context"
	"os"
	"time"
)

// lock holds f against every other process until f is closed or its process
// dies. It polls, so that a holder that is stopped cannot hang a call.
func lock(ctx context.Context, f *os.File) error {
	for {
		if locked, err := tryLock(f); locked || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(2 * time.Millisecond):
		}
	}
}
