package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/text"
	"github.com/toby/mirror-mcp/internal/thread"
)

type threadsCommand struct {
	List   listCommand   `cmd:"" help:"List the threads, the latest first."`
	Show   showCommand   `cmd:"" help:"Print a thread."`
	Delete deleteCommand `cmd:"" help:"Remove a thread."`
}

type (
	listCommand struct {
		JSON bool `help:"Print the threads as a JSON array."`
	}
	showCommand struct {
		ID   string `arg:"" help:"The thread's id."`
		JSON bool   `help:"Print the turns as a JSON array."`
	}
	deleteCommand struct {
		ID string `arg:"" help:"The thread's id."`
	}
)

func openArchive(s *settings) (thread.Archive, error) {
	store, err := s.store()
	archive, ok := store.(thread.Archive)
	if err == nil && !ok {
		err = usage("threads in memory live only inside a server; pass the --store directory or Redis address that it uses")
	}
	return archive, err
}

// A listedThread is a row of threads list. Its JSON is public.
type listedThread struct {
	ID       string    `json:"id"`
	Updated  time.Time `json:"updated"`
	Turns    int       `json:"turns"`
	Question string    `json:"question"`
}

func (t *listedThread) count(turn thread.Turn) error {
	if t.Turns == 0 {
		t.Question = text.Clip(turn.Question, 2000)
	}
	t.Turns, t.Updated = t.Turns+1, turn.Time
	return nil
}

func (c *listCommand) Run(ctx context.Context, p *Process, s *settings) error {
	archive, err := openArchive(s)
	if err != nil {
		return err
	}
	ids, err := archive.List(ctx)
	if err != nil {
		return err
	}
	rows := []listedThread{}
	var unreadable []error
	for _, id := range ids {
		row := listedThread{ID: id}
		switch err := archive.Read(ctx, id, row.count); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil:
			rows = append(rows, row)
		case !errors.Is(err, thread.ErrNotFound):
			unreadable = append(unreadable, err)
		}
	}
	slices.SortFunc(rows, func(a, b listedThread) int { return b.Updated.Compare(a.Updated) })
	if len(ids) == 0 {
		fmt.Fprintln(p.Stderr, "no threads")
	}
	return errors.Join(append(unreadable, c.print(p.Stdout, rows))...)
}

func (c *listCommand) print(out io.Writer, rows []listedThread) error {
	if c.JSON {
		data, err := json.Marshal(rows)
		if err != nil {
			return err
		}
		return report.WriteJSON(out, data)
	}
	for _, t := range rows {
		line := fmt.Sprintf("%s  %s  turns: %-3d %s", t.ID, t.Updated.Local().Format(time.DateTime), t.Turns, text.OneLine(t.Question, 70))
		if _, err := fmt.Fprintln(out, report.Printable(line)); err != nil {
			return err
		}
	}
	return nil
}

func (c *showCommand) Run(ctx context.Context, p *Process, s *settings) error {
	archive, err := openArchive(s)
	if err != nil {
		return err
	}
	printTurn, number := printTurnText, 0
	if c.JSON {
		printTurn = printTurnJSON
	}
	err = archive.Read(ctx, c.ID, func(turn thread.Turn) error {
		number++
		return printTurn(p.Stdout, number, turn)
	})
	if err == nil && c.JSON {
		_, err = fmt.Fprintln(p.Stdout, "]")
	}
	return withListHint(err)
}

func (c *deleteCommand) Run(ctx context.Context, s *settings) error {
	archive, err := openArchive(s)
	if err != nil {
		return err
	}
	return withListHint(archive.Delete(ctx, c.ID))
}

func withListHint(err error) error {
	if errors.Is(err, thread.ErrNotFound) {
		return fmt.Errorf("%w; see mirror-mcp threads list", err)
	}
	return err
}
