package program

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
)

// A command is any program that reads a prompt on stdin and writes a reply on stdout.
type command struct {
	args    []string
	environ []string
}

// NewCommand returns the program of a command line as a model.
func NewCommand(line string, environ []string) (model.Model, error) {
	args, err := splitWords(line)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 {
		return nil, errors.New(`it needs --command, such as --command "llm -m mistral"`)
	}
	return command{args, environ}, nil
}

func (c command) Complete(ctx context.Context, p model.Prompt) (model.Reply, error) {
	out, err := run(ctx, invocation{args: c.args, stdin: p.Joined()}, c.environ)
	if err != nil {
		return model.Reply{}, err
	}
	if out.exit != nil {
		return model.Reply{}, failure.New("the program failed ("+out.exit.Error()+")", "check that %s runs in a terminal; it said: %s", c.args[0], out.said())
	}
	name := filepath.Base(c.args[0])
	text := plain(strings.ToValidUTF8(strings.TrimPrefix(string(out.stdout), "\uFEFF"), "\uFFFD"))
	reply := model.Reply{Text: text, Model: name, Warnings: unhonoured(name, p.Settings)}
	if out.unclosed {
		reply.Truncated, reply.Cut = true, name+" exited, but something that it started kept its stdout open; have it wait for that, or redirect that"
	}
	return reply, nil
}

// splitWords splits at white space outside quotes. A backslash is no escape,
// so that Windows paths stay whole.
func splitWords(line string) ([]string, error) {
	var (
		words  []string
		word   strings.Builder
		inWord bool
		quote  rune
	)
	for _, r := range line + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, inWord = r, true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			inWord = true
		case inWord:
			words = append(words, word.String())
			word.Reset()
			inWord = false
		}
	}
	if quote != 0 {
		return nil, errors.New("--command has a quote that is not closed")
	}
	return words, nil
}
