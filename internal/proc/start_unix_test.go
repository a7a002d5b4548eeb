//go:build unix

package proc_test

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"testing"

	"github.com/toby/mirror-mcp/internal/proc"
)

func TestAChildEndsWithAllThatItStarted(t *testing.T) {
	for _, by := range []string{"kill", "context"} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		cmd := exec.Command("sh", "-c", "sleep 3600 & echo started; wait")
		stdout, _ := cmd.StdoutPipe()
		kill, err := proc.Start(ctx, cmd)
		if err != nil {
			t.Fatal(err)
		}
		defer kill()
		_, _ = bufio.NewReader(stdout).ReadString('\n')
		map[string]func(){"kill": kill, "context": cancel}[by]()
		_, _ = io.Copy(io.Discard, stdout) // It ends only once the grandchild has.
		if err := cmd.Wait(); err == nil || err.Error() != "signal: killed" {
			t.Errorf("by %s: the child ended with %v", by, err)
		}
	}
}
