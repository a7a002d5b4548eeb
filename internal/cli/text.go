package cli

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/mirror"
)

// readText reads a file, or stdin for "-", as people save text.
func readText(ctx context.Context, name string, stdin io.Reader) (string, error) {
	var data []byte
	done := make(chan error, 1)
	go func() { // A read from a terminal or a pipe cannot be interrupted.
		var err error
		data, err = readBounded(name, stdin)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-done:
		if err != nil {
			return "", err
		}
		return decodeText(data)
	}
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
	const limit = 4 * mirror.MaxTextBytes // UTF-16 and CRLF each take up to twice the room.
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if len(data) > limit {
		return nil, errors.New("the text is over the limit of 4 MiB; pass only the part that the question needs")
	}
	return data, err
}

// decodeText takes UTF-8 and UTF-16, and any line ending. It does not guess at
// legacy encodings, since a wrong guess would change the text unseen.
func decodeText(data []byte) (string, error) {
	text := string(data)
	if order := utf16Order(data); order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		text = string(utf16.Decode(units))
	}
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", errors.New("this is not UTF-8 or UTF-16 text; save it as UTF-8")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimLeft(text, "\uFEFF"))
	return strings.TrimRight(text, "\n"), nil
}

// utf16Order goes by the byte order mark, or else by an ASCII first character.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2 || len(data)%2 != 0:
		return nil
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}
