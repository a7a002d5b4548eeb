package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/source/program"
	"github.com/toby/mirror-mcp/internal/thread"
)

type doctorCommand struct{}

func (doctorCommand) Run(ctx context.Context, p *Process, s *settings) error {
	engine, err := s.engine(p)
	if err != nil {
		return err
	}
	broken := 0
	var written error
	line := func(status, name, outcome string) {
		_, err := fmt.Fprintf(p.Stdout, "%-6s  %s: %s\n", status, name, report.Printable(outcome))
		written = cmp.Or(written, err)
	}
	check := func(name, outcome string, err error) {
		status := "ok"
		if err != nil {
			status, outcome = "broken", err.Error()
			broken++
		}
		line(status, name, outcome)
	}
	for i, entry := range slices.Concat(engine.Sources.Chain, engine.Sources.Panel) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		role := ""
		if i >= len(engine.Sources.Chain) {
			role = "panel "
		}
		switch entry.Kind {
		case source.Host:
			line("skip", role+entry.Text, "only a host can try this; most offer no sampling, and then the next source serves")
		case source.Self:
			for _, name := range program.Agents() {
				status, outcome := describeSelf(p, name)
				line(status, role+"self in "+name, outcome)
			}
		case source.Guided:
			if engine.Sources.Panel != nil {
				line("skip", entry.Text, "the panel's first member stands in for it")
				break
			}
			check(entry.Text, "gives a worksheet and consults no model; for one, set --model cli/claude, ollama/MODEL or another source", nil)
		default:
			outcome, err := trySource(ctx, entry, engine.Settings(mirror.Tuning{}))
			check(role+entry.Text, outcome, err)
		}
	}
	if path := program.Find("mirror-mcp", p.Environ); path == "" || strings.Contains(path, "_npx") { // Npx puts it there for one run only.
		line("skip", "plugin", "mirror-mcp is not on PATH, as under npx, so the plugin and its hook cannot start it; run npm install -g mirror-mcp")
	} else {
		check("plugin", "it would run "+path, nil)
	}
	s.checkSandbox(ctx, p, line, check)
	describeReviews(ctx, p, s, line)
	if s.storeOutlivesProcess() {
		check("store", "wrote, read and deleted a thread", tryStore(ctx, engine.Store))
	} else {
		check("store", "threads are kept in memory, until the server stops", nil)
	}
	if broken > 0 {
		return fmt.Errorf("%d of the checks failed", broken)
	}
	return written
}

// describeSelf says what self would be in a host that ran here. It starts no program.
func describeSelf(p *Process, name string) (status, outcome string) {
	path := program.Find(name, p.Environ)
	if path == "" {
		return "skip", "it is not on PATH"
	}
	if err := (program.Host{Client: program.Client(name), Dir: p.Dir, Environ: p.Environ}).Check(); err != nil {
		return "skip", path + " would be skipped: " + err.Error()
	}
	return "found", fmt.Sprintf("cli/%s, at %s; try it with --model cli/%[1]s", name, path)
}

func trySource(ctx context.Context, entry source.Entry, settings model.Settings) (string, error) {
	start := time.Now()
	prompt := model.Prompt{Settings: settings, Own: model.Text{"Reply with one word: ready"}, Need: model.DefaultMaxTokens}
	o := entry.Open(source.Caller{}).Ask(ctx, []model.Prompt{prompt}).Outcomes[0]
	if o.Failure != nil {
		return "", errors.New(strings.TrimPrefix(o.Failure.Error(), entry.Text+": "))
	}
	outcome := fmt.Sprintf("%s answered in %s", o.Model, time.Since(start).Round(time.Millisecond))
	return strings.Join(append([]string{outcome}, o.Warnings...), "; "), nil
}

func tryStore(ctx context.Context, store thread.Store) error {
	id := thread.NewID()
	err := store.Append(ctx, id, thread.Turn{ID: id, Time: time.Now(), Question: "Does the store work?"})
	if err == nil {
		_, err = store.Load(ctx, id)
		err = errors.Join(err, store.Delete(ctx, id))
	}
	if err != nil {
		return fmt.Errorf("%w; set --store to a writable directory or a running Redis", err)
	}
	return nil
}
