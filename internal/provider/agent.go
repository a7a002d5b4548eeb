package provider

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
)

// An agent is a coding agent's program, made to act as a bare model.
type agent struct {
	// files are the contents, by name, of those that invoke refers to.
	files func(p model.Prompt, modelName string) map[string]string
	// invoke is given the folder that holds the files.
	invoke func(p model.Prompt, modelName, folder string) invocation
	// decode reads stdout. It returns a [*model.Failure] for an error reported there.
	decode func(stdout []byte) (model.Reply, error)
}

type agentSource struct {
	agent
	program, model string
	environ        []string
}

func newAgent(name string, opts Options) (model.Source, error) {
	program, modelName, named := strings.Cut(name, "/")
	a, ok := agents[program]
	if !ok || named && modelName == "" {
		return nil, ErrUnknown
	}
	return agentSource{a, program, modelName, opts.Environ}, nil
}

func (s agentSource) Complete(ctx context.Context, p model.Prompt) (model.Reply, error) {
	folder, err := os.MkdirTemp("", "mirror-mcp-")
	if err != nil {
		return model.Reply{}, noScratch(err)
	}
	defer os.RemoveAll(folder)
	for name, text := range s.files(p, s.model) {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return model.Reply{}, noScratch(err)
		}
	}
	inv := s.invoke(p, s.model, folder)
	// Agents send their model what they find in the working directory.
	inv.dir = filepath.Join(folder, "empty")
	if err := os.Mkdir(inv.dir, 0o700); err != nil {
		return model.Reply{}, noScratch(err)
	}

	stdout, runErr := run(ctx, inv, s.environ)
	reply, err := s.decode(stdout)
	if _, reported := err.(*model.Failure); reported {
		return model.Reply{}, err
	}
	if runErr != nil {
		return model.Reply{}, runErr
	}
	if err != nil {
		return model.Reply{}, model.Fail("the program's output cannot be read", "update %s; it wrote: %s", s.program, excerpt(stdout))
	}
	reply.Model = cmp.Or(reply.Model, s.model, s.program)
	reply.Warnings = unhonoured(s.program, p.Settings)
	return reply, nil
}

func noScratch(err error) error {
	return model.Fail("cannot make a scratch folder", "set TMPDIR to a writable folder: %v", err)
}

func agentFailure(program, said string) error {
	return model.Fail("the program reported an error", "check that %s runs, and is signed in, in a terminal; it said: %s", program, said)
}

// asMessage keeps a prompt from being run as a slash or shell command.
func asMessage(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "/!") == 0 {
		return "Message:\n" + text
	}
	return text
}

// withModel adds the flag that picks a model, if one was named.
func withModel(modelName string, args ...string) []string {
	if modelName == "" {
		return args
	}
	return append(args, "--model="+modelName)
}

// busiest returns the model that generated most: agents also call small ones for chores.
func busiest(tokensByModel map[string]int) (name string) {
	for candidate, tokens := range tokensByModel {
		if name == "" || tokens > tokensByModel[name] {
			name = candidate
		}
	}
	return name
}
