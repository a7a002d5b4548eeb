package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/thread"
)

type threadsCommand struct {
	List   listCommand   `cmd:"" help:"List the threads, the latest first."`
	Show   showCommand   `cmd:"" help:"Print a thread."`
	Delete deleteCommand `cmd:"" help:"Remove a thread."`
}

type (
	listCommand struct{}
	showCommand struct {
		ID string `arg:"" help:"The thread's id."`
	}
	deleteCommand showCommand
)

func lastingStore(s *settings) (thread.Store, error) {
	if !s.storeOutlivesProcess() {
		return nil, usage("threads in memory live only inside a server; pass the --store directory or Redis address that it uses")
	}
	return s.store()
}

func (listCommand) Run(ctx context.Context, p *Process, s *settings) error {
	store, err := lastingStore(s)
	if err != nil {
		return err
	}
	ids, err := store.List(ctx)
	if err != nil {
		return err
	}
	type row struct {
		updated time.Time
		text    string
	}
	var rows []row
	var unreadable []error
	for _, id := range ids {
		turns, err := store.Load(ctx, id)
		if errors.Is(err, thread.ErrNotFound) {
			continue
		}
		if err != nil {
			unreadable = append(unreadable, err)
			continue
		}
		updated := turns[len(turns)-1].Time
		rows = append(rows, row{updated, fmt.Sprintf("%s  %s  turns: %-3d %s",
			id, updated.Local().Format(time.DateTime), len(turns), model.OneLine(turns[0].Question, 70))})
	}
	slices.SortFunc(rows, func(a, b row) int { return b.updated.Compare(a.updated) })
	for _, r := range rows {
		fmt.Fprintln(p.Stdout, printable(r.text))
	}
	if len(ids) == 0 {
		fmt.Fprintln(p.Stderr, "no threads")
	}
	return errors.Join(unreadable...)
}

func (c *showCommand) Run(ctx context.Context, p *Process, s *settings) error {
	store, err := lastingStore(s)
	if err != nil {
		return err
	}
	turns, err := store.Load(ctx, c.ID)
	for i, turn := range turns {
		text := fmt.Sprintf("## Turn %d: %s, %s, %s\n\nQuestion: %s\n\n",
			i+1, turn.Strategy, turn.Source, turn.Time.Local().Format(time.DateTime), turn.Question)
		if turn.Answer != "" {
			text += "Draft: " + turn.Answer + "\n\n"
		}
		if turn.Reflection != "" {
			text += turn.Reflection + "\n\n"
		}
		fmt.Fprint(p.Stdout, printable(text))
	}
	return withListHint(err)
}

func (c *deleteCommand) Run(ctx context.Context, s *settings) error {
	store, err := lastingStore(s)
	if err != nil {
		return err
	}
	return withListHint(store.Delete(ctx, c.ID))
}

func withListHint(err error) error {
	if errors.Is(err, thread.ErrNotFound) {
		return fmt.Errorf("%w; see mirror-mcp threads list", err)
	}
	return err
}
