//go:build e2e || hosts || model

// Package e2e tests the built program with software that we did not write.
// CONTRIBUTING.md says how to run each of its three suites.
package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

type object = scripted.Object

// binary is mirror-mcp, built as a release is.
var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "mirror-mcp-e2e-")
	if err == nil {
		binary = filepath.Join(folder, "mirror-mcp")
		build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "../cmd/mirror-mcp")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		err = build.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(folder)
	m.Run()
}

// command prepares a program with the test's environment and env.
func command(t *testing.T, env []string, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, program), args...)
	cmd.Env = append(os.Environ(), env...)
	return cmd
}

// output runs cmd, which must succeed, and returns its stdout.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr testenv.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%.300s: %v\n%s\n%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func toJSON(value any) string { return string(must(json.Marshal(value))) }

func outcome(text string) scripted.Outcome { return testenv.Output{Stdout: text}.Outcome() }

// write makes a file, and the folders above it, and returns its path.
func write(t *testing.T, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(path ...string) string { return string(must(os.ReadFile(filepath.Join(path...)))) }
