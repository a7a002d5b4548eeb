package testenv

import (
	"os"
	"runtime"
	"testing"

	"github.com/toby/mirror-mcp/internal/sandbox"
)

// Bubblewrap goes on only where a sandbox can run.
func Bubblewrap(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the sandbox is for Linux only")
	}
	if _, err := sandbox.Check(t.Context(), os.Environ(), ""); err != nil {
		Missing(t, err.Error())
	}
}
