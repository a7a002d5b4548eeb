// Package program reaches models through programs on this machine: the coding
// agents, a file each, and any command.
package program

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/source/received"
)

// An agent is a coding agent's program, made to act as a bare model. None takes
// a prompt for a slash command, because users' text never opens one: a tag does.
type agent struct {
	// clients are the names that it gives itself as an MCP client.
	clients []string
	// invoke says how to run it with no tools, no MCP servers and no hooks.
	invoke func(ctx context.Context, l *launch) (invocation, error)
	// decode reads what it left. It returns a [*model.Failure] for an error reported there.
	decode func(l *launch, out output) (model.Reply, error)
	// elsewhere returns a sign that a host of this kind is using another endpoint than a fresh run would, or nothing.
	elsewhere func(h Host) string
	// advice, if set, returns the fix for an error that says these words.
	advice func(said string) string
}

var agents = map[string]agent{
	"claude":   claudeCode,
	"codex":    codex,
	"copilot":  copilot,
	"gemini":   geminiCLI,
	"opencode": openCode,
}

// Agents returns the names of the agent programs.
func Agents() []string { return slices.Sorted(maps.Keys(agents)) }

// NewAgent returns one of the [Agents] as a model. With no model's name, it takes each prompt's hint, or else its own choice.
func NewAgent(program, modelName string, environ proc.Environ) model.Model {
	return &agentModel{agent: agents[program], program: program, model: modelName, environ: environ}
}

type agentModel struct {
	agent
	program, model string
	environ        proc.Environ
	// listed is what the program must be asked before its first call.
	listed kept
}

// A launch is one call of an agent.
type launch struct {
	*agentModel
	prompt model.Prompt
	// folder lasts as long as the call. The program runs in its subfolder [workFolder].
	folder string
	err    error // From writing files.
}

// workFolder holds nothing but our settings, since agents send their model what they find in it.
const workFolder = "empty"

// scratchPrefix starts the name of each call's folder.
const scratchPrefix = "mirror-mcp-call-"

// file writes a file in the call's folder, and returns its path.
func (l *launch) file(name, text string) string {
	path := filepath.Join(l.folder, name)
	l.err = errors.Join(l.err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (l *launch) modelName() string { return cmp.Or(l.model, l.prompt.Hint) }

// args adds the flag that picks a model, if one was named.
func (l *launch) args(args ...string) []string {
	if l.modelName() == "" {
		return args
	}
	return append(args, "--model="+l.modelName())
}

func (a *agentModel) Complete(ctx context.Context, p model.Prompt) (model.Reply, error) {
	folder, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return model.Reply{}, noScratch(err)
	}
	defer os.RemoveAll(folder)
	l := &launch{agentModel: a, prompt: p, folder: folder}
	inv, err := a.invoke(ctx, l)
	if err != nil {
		return model.Reply{}, err
	}
	inv.dir, inv.scratch = filepath.Join(folder, workFolder), []string{folder}
	inv.env = append(inv.env, absolutePaths(a.environ)...)
	if err := errors.Join(l.err, os.MkdirAll(inv.dir, 0o700)); err != nil {
		return model.Reply{}, noScratch(err)
	}

	out, err := run(ctx, inv, a.environ)
	if err != nil {
		return model.Reply{}, err
	}
	reply, err := a.decode(l, out)
	switch _, reported := errors.AsType[*failure.Failure](err); {
	case reported:
		return model.Reply{}, err
	case out.exit != nil:
		return model.Reply{}, a.failure("the program failed ("+out.exit.Error()+")", out.said())
	case err != nil:
		return model.Reply{}, failure.New("the program's output cannot be read", "update %s; it wrote: %s", a.program, received.Excerpt(append(out.stdout, out.stderr...)))
	case strings.TrimSpace(reply.Text) == "" && len(out.stderr) > 0 && !reply.Truncated:
		return model.Reply{}, a.failure("the program gave no reply", out.said())
	}
	reply.Model = cmp.Or(reply.Model, l.modelName(), a.program)
	reply.Warnings = append(reply.Warnings, unhonoured(a.program, p.Settings)...)
	return reply, nil
}

// absolutePaths keeps the variables that name a user's settings true in another folder.
func absolutePaths(environ proc.Environ) (env []string) {
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"} {
		if path, err := filepath.Abs(environ.Get(name)); err == nil && environ.Get(name) != "" {
			env = append(env, name+"="+path)
		}
	}
	return env
}

func (a *agentModel) failure(what, said string) error {
	fix := "check that " + a.program + " runs, and is signed in, in a terminal"
	if a.advice != nil {
		fix = cmp.Or(a.advice(said), fix)
	}
	return failure.New(what, "%s; it said: %s", fix, said)
}

// reported is the failure for an error that the program gave in its own format.
func (a *agentModel) reported(said string) error {
	return a.failure("the program reported an error", said)
}

func noScratch(err error) error {
	return failure.New("cannot make a scratch folder", "set TMPDIR to a writable folder: %v", err)
}

// errUnfinished is for output that never comes to its last event.
var errUnfinished = errors.New("unfinished")

// events returns the JSON values that start a line of output. Programs print notices around them.
func events[T any](stdout []byte) (all []T) {
	for len(stdout) > 0 {
		end := 0
		if stdout[0] == '{' || stdout[0] == '[' {
			var raw json.RawMessage
			decoder := json.NewDecoder(bytes.NewReader(stdout))
			if decoder.Decode(&raw) == nil {
				list := []json.RawMessage{raw}
				_ = json.Unmarshal(raw, &list) // A list of events will do too.
				for _, item := range list {
					var event T
					_ = json.Unmarshal(item, &event) // A field of another type is one that we do not read.
					all = append(all, event)
				}
				end = int(decoder.InputOffset())
			}
		}
		_, stdout, _ = bytes.Cut(stdout[end:], []byte("\n"))
	}
	return all
}
