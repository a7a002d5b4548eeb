//go:build e2e

package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func (r release) testShim(t *testing.T) {
	prefix := t.TempDir()
	output(t, r.command(t, "npm", "install", "-g", "--prefix", prefix, "mirror-mcp"))
	shim := filepath.Join(prefix, "bin/mirror-mcp")
	native := filepath.Join(prefix, "lib/node_modules/mirror-mcp/node_modules/@mirror-mcp", thisPlatform, "bin/mirror-mcp")
	reflects(t, r.command(t, shim))

	for _, major := range []string{"18", "20", "24"} {
		t.Run("node "+major, func(t *testing.T) {
			node := filepath.Join(os.Getenv("MIRROR_DEV_CACHE"), "node"+major, "bin/node")
			start := func(args ...string) *exec.Cmd { return r.command(t, node, append([]string{shim}, args...)...) }

			if err := os.Chmod(native, 0o644); err != nil {
				t.Fatal(err)
			}
			testenv.Equal(t, "version, with the run bit lost", output(t, start("--version")), version+"\n")
			testenv.Contains(t, output(t, start("reflect", `a "b" $c`)), `Question: a "b" $c`)
			testenv.Equal(t, "status", start("--nope").Run().Error(), "exit status 2")

			server := start()
			reflects(t, server)
			name := output(t, command(t, nil, "ps", "-o", "comm=", "-p", strconv.Itoa(server.Process.Pid)))
			testenv.Equal(t, "replaced by the binary", strings.HasSuffix(name, "mirror-mcp\n"), major == "24")

			testenv.Equal(t, "after end of input", endOf(t, start(), nil), "exit status 0")
			testenv.Equal(t, "after SIGTERM", endOf(t, start(), syscall.SIGTERM), "exit status 0")
			testenv.Equal(t, "after SIGKILL", endOf(t, start(), syscall.SIGKILL), "signal: killed")
			killed := start("reflect", "Q", "--model=command", "--command=sh -c 'kill -KILL $PPID'")
			testenv.Equal(t, "after the binary is killed", killed.Run().Error(), "signal: killed")
		})
	}

	failure := func(args ...string) string {
		var stderr strings.Builder
		cmd := r.command(t, "node", args...)
		cmd.Stderr = &stderr
		stdout, _ := cmd.Output()
		testenv.Equal(t, "status and stdout", [2]any{cmd.ProcessState.ExitCode(), string(stdout)}, [2]any{1, ""})
		testenv.Lacks(t, stderr.String(), "    at ")
		return stderr.String()
	}
	testenv.Contains(t, failure("-e", `Object.defineProperty(process, "platform", {value: "aix"}); require(process.argv[1])`, shim), "@mirror-mcp/aix-", "go install")
	bare := r.command(t, "npm", "install", "--prefix=.", "--omit=optional", "mirror-mcp")
	output(t, bare)
	testenv.Contains(t, failure(filepath.Join(bare.Dir, "node_modules/.bin/mirror-mcp")), "@mirror-mcp/"+thisPlatform, "--include=optional")
}

// endOf ends a server that waits for sampling, by a signal or else by end of
// input, and returns how the shim exited once nothing of it is left running.
func endOf(t *testing.T, cmd *exec.Cmd, signal os.Signal) string {
	// These are our own pipes, so that the shim's exit does not close them.
	inR, inW, _ := os.Pipe()
	outR, outW, _ := os.Pipe()
	errR, errW, _ := os.Pipe()
	defer inW.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = inR, outW, errW
	testenv.Spawn(t, cmd)
	_, _, _ = inR.Close(), outW.Close(), errW.Close()

	asked := make(chan struct{})
	host := &scripted.Host{Version: scripted.Older, Sample: func(scripted.Sampling) any { close(asked); return nil }}
	host.Pipe(outR, inW)
	host.Handshake()
	go host.Reflect(t.Context(), object{"question": "Q"})
	<-asked
	if signal == nil {
		_ = inW.Close()
	} else {
		_ = cmd.Process.Signal(signal)
	}
	// Stderr ends only when every process that holds it has.
	_ = errR.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(errR); err != nil {
		t.Fatalf("a process is still running: %v", err)
	}
	_ = cmd.Wait()
	return cmd.ProcessState.String()
}
