package testenv

import (
	"bufio"
	"io"
	"net"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
)

// Spawn starts cmd, and kills it after the test if it is still running.
func Spawn(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { Kill(cmd) })
}

// Kill ends cmd as kill -9 does, and waits for it.
func Kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// Attach starts cmd as the host's stdio server, shakes hands, and returns its stdin.
func Attach(t testing.TB, host *scripted.Host, cmd *exec.Cmd) io.WriteCloser {
	t.Helper()
	var log Buffer
	cmd.Stderr = &log
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	Spawn(t, cmd)
	host.Pipe(stdout, stdin)
	if reply := host.Handshake(); reply.Error != nil {
		t.Fatalf("%s: %v\n%s", cmd, reply.Error, &log)
	}
	return stdin
}

// Await reads a program's output until a line matches, and returns the match.
// The rest is drained, so that the program never blocks on it.
func Await(t testing.TB, output io.Reader, pattern string) string {
	t.Helper()
	re, lines, seen := regexp.MustCompile(pattern), bufio.NewScanner(output), ""
	for lines.Scan() {
		if match := re.FindString(lines.Text()); match != "" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return match
		}
		seen += lines.Text() + "\n"
	}
	t.Fatalf("no line matched %q in:\n%s", pattern, seen)
	return ""
}

// Listen starts cmd, which serves HTTP, and returns the URL that it logs.
func Listen(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	stderr, _ := cmd.StderrPipe()
	Spawn(t, cmd)
	return Await(t, stderr, `http://\S+/mcp`)
}

// FreePort returns a loopback port that nothing listens on.
func FreePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// A Redis is a real Redis or Valkey that keeps its data across a restart.
type Redis struct {
	URL  string
	args []string
	cmd  *exec.Cmd
}

// StartRedis starts one on loopback, with a password.
func StartRedis(t testing.TB) *Redis {
	t.Helper()
	port := FreePort(t)
	r := &Redis{URL: "redis://:test-password@127.0.0.1:" + port, args: []string{
		Program(t, "valkey-server", "redis-server"), "--bind", "127.0.0.1", "--port", port, "--requirepass", "test-password",
		"--dir", t.TempDir(), "--save", "", "--appendonly", "yes",
	}}
	r.Start(t)
	return r
}

// Start brings it up again after [Redis.Stop].
func (r *Redis) Start(t testing.TB) {
	t.Helper()
	r.cmd = exec.Command(r.args[0], r.args[1:]...)
	stdout, _ := r.cmd.StdoutPipe()
	Spawn(t, r.cmd)
	Await(t, stdout, "Ready to accept connections")
}

// Stop kills it.
func (r *Redis) Stop() { Kill(r.cmd) }
