package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/text"
)

// readText reads a file, or stdin for "-". The warning says if some of it was not UTF-8.
func readText(ctx context.Context, name string, stdin io.Reader) (s, warning string, err error) {
	var data []byte
	err = interruptibly(ctx, 0, func() (err error) {
		data, err = readBounded(name, stdin)
		return err
	})
	if err != nil {
		return "", "", err
	}
	if s, warning = text.Decode(displayName(name), withUTF16Mark(data)); text.IsBinary(s) {
		return "", "", errors.New("this is not UTF-8 or UTF-16 text; save it as UTF-8")
	}
	return s, warning, nil
}

// readDiff reads a diff from stdin. Its text is never taken for a revision.
func readDiff(ctx context.Context, p *Process, r *mirror.Request) (string, error) {
	text, warning, err := readText(ctx, "-", p.Stdin)
	if warning != "" {
		r.Warnings = append(r.Warnings, warning)
	}
	switch diff := strings.TrimSpace(text); {
	case err != nil:
		return "", fmt.Errorf("stdin: %w", err)
	case diff == "":
		return "", material.NoChange("stdin was empty")
	case !strings.Contains(diff, "\n"):
		return "", material.ErrNotADiff
	}
	return text, nil
}

func displayName(file string) string {
	if file == "-" {
		return "stdin"
	}
	return file
}

func readBounded(name string, r io.Reader) ([]byte, error) {
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		r = f
	}
	const limit = 2*mirror.MaxTextBytes + 2 // UTF-16 takes up to twice the room.
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if len(data) > limit {
		return nil, errors.New("the text is over the limit of 4 MiB; pass only the part that the question needs")
	}
	return data, err
}

// withUTF16Mark gives its byte order mark to UTF-16 that has none and starts with ASCII.
func withUTF16Mark(data []byte) []byte {
	switch {
	case len(data) < 2 || len(data)%2 != 0 || (data[0] == 0) == (data[1] == 0):
		return data
	case data[1] == 0:
		return append([]byte{0xFF, 0xFE}, data...)
	default:
		return append([]byte{0xFE, 0xFF}, data...)
	}
}

// holdsInput reports whether something was piped or redirected to stdin.
func holdsInput(stdin io.Reader) bool {
	f, ok := stdin.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && (info.Mode().IsRegular() && info.Size() > 0 || info.Mode()&os.ModeNamedPipe != 0 && !isDrained(f))
}
