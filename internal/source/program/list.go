package program

import (
	"context"
	"sync"

	"github.com/toby/mirror-mcp/internal/failure"
)

// list returns what the program prints for a command that asks no model.
func (l *launch) list(ctx context.Context, what string, args ...string) (string, error) {
	out, err := run(ctx, invocation{args: append([]string{l.program}, args...), dir: l.folder, env: absolutePaths(l.environ)}, l.environ)
	if err == nil && out.exit != nil {
		err = failure.New(l.program+" did not list its "+what, "update %s; it said: %s", l.program, out.said())
	}
	return string(out.stdout), err
}

// kept holds a value from the first time that it could be had.
type kept struct {
	mu    sync.Mutex
	value string
}

func (k *kept) get(fetch func() (string, error)) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.value == "" {
		value, err := fetch()
		if err != nil {
			return "", err
		}
		k.value = value
	}
	return k.value, nil
}
