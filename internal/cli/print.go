package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/toby/mirror-mcp/internal/report"
)

// printer writes results to the process's streams, in colour where a person will see it.
func (p *Process) printer() report.Printer {
	colour := isTerminal(p.Stdout) && p.Environ.Get("NO_COLOR") == "" && p.Environ.Get("TERM") != "dumb"
	return report.Printer{Stdout: p.Stdout, Stderr: p.Stderr, Colour: colour}
}

func (p *Process) progress(step string) { fmt.Fprintln(p.Stderr, step+"...") }

func writeText(w io.Writer, text string) error {
	_, err := io.WriteString(w, text)
	return err
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
