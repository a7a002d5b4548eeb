package program

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/proc"
)

// A Host is what can be seen of the agent that is calling.
type Host struct {
	// Client is its name for itself, and Model that of its model, if it says.
	Client, Model string
	// Dir is where it runs.
	Dir     string
	Environ proc.Environ
}

// Program returns the host's own among the [Agents], or nothing.
func (h Host) Program() string {
	for name, a := range agents {
		if slices.Contains(a.clients, strings.ToLower(h.Client)) {
			return name
		}
	}
	return ""
}

// Client returns the name that one of the [Agents] gives itself.
func Client(program string) string { return agents[program].clients[0] }

// Check returns why the host's own program may not stand in for it, or nil.
func (h Host) Check() error {
	program := h.Program()
	if Find(program, h.Environ) == "" {
		return failure.New(program+" is not on PATH", "add its folder to this server's PATH, or name another source in --model")
	}
	if sign := agents[program].elsewhere(h); sign != "" {
		return failure.New("a fresh "+program+" might use another endpoint than the host",
			"%s; if its saved default is right, start mirror-mcp with --model cli/%s", sign, program)
	}
	return nil
}

// Find returns where a program is on an environment's PATH, or nothing. It does not start it.
func Find(program string, environ proc.Environ) string {
	for _, folder := range filepath.SplitList(environ.Get("PATH", "Path")) {
		if path, err := exec.LookPath(filepath.Join(folder, program)); err == nil && filepath.IsAbs(folder) {
			return path
		}
	}
	return ""
}

// childMark is set for every program that we start. It does not start with MIRROR_, since it is no setting.
const childMark = "MIRRORMCP_CHILD"

// Inside reports whether a process with this environment and folder runs under a program that we started.
func Inside(environ proc.Environ, dir string) bool {
	return environ.Get(childMark) != "" || strings.Contains(dir, scratchPrefix)
}

// home returns a path in the folder that a variable names, or else in a folder of the user's home.
func home(environ proc.Environ, variable, fallback string, names ...string) string {
	folder := environ.Get(variable)
	if folder == "" && environ.Get("HOME", "USERPROFILE") == "" {
		return ""
	}
	if folder == "" {
		folder = filepath.Join(environ.Get("HOME", "USERPROFILE"), fallback)
	}
	return filepath.Join(append([]string{folder}, names...)...)
}

// inProject returns the files of these names in the host's folder and those above it, short of the user's home.
func (h Host) inProject(names ...string) (paths []string) {
	for dir := h.Dir; dir != "" && dir != filepath.Dir(dir) && dir != h.Environ.Get("HOME", "USERPROFILE"); dir = filepath.Dir(dir) {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}

// readSettings reads JSON that may have comments. A file that is missing or broken says nothing, as to its own program.
func readSettings[T any](path string) T {
	data, _ := os.ReadFile(path)
	return parseSettings[T](data)
}

func parseSettings[T any](data []byte) (settings T) {
	_ = json.Unmarshal(jsonc.ToJSON(bytes.TrimPrefix(data, []byte("\uFEFF"))), &settings)
	return settings
}
