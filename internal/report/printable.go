package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable drops the control characters with which a model's text could drive a terminal, and escapes those that reorder it.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&out, `\u%04x`, r)
		case !unicode.IsControl(r), r == '\n', r == '\t':
			out.WriteRune(r)
		}
	}
	return out.String()
}

// inline is [Printable] for a text that must not start a line of its own, where it could pass for ours.
func inline(text string) string { return strings.ReplaceAll(Printable(text), "\n", " ") }

// Indent sets a text in, and breaks its long lines at spaces.
func Indent(text string) string {
	const width = 100
	var out strings.Builder
	for line := range strings.Lines(Printable(text)) {
		for line = strings.TrimRight(line, "\n"); len(line) > width; {
			space := strings.LastIndexByte(line[:width], ' ')
			if space <= 0 {
				break
			}
			out.WriteString("  " + line[:space] + "\n")
			line = line[space+1:]
		}
		out.WriteString("  " + line + "\n")
	}
	return out.String()
}

// WriteJSON writes a line of JSON. It escapes the control characters that JSON lets stand, and a terminal obeys.
func WriteJSON(w io.Writer, data []byte) error {
	line := make([]byte, 0, len(data)+1)
	for {
		at := bytes.IndexFunc(data, drivesTerminal)
		if at < 0 {
			_, err := w.Write(append(append(line, data...), '\n'))
			return err
		}
		r, size := utf8.DecodeRune(data[at:])
		line, data = fmt.Appendf(append(line, data[:at]...), `\u%04x`, r), data[at+size:]
	}
}

func drivesTerminal(r rune) bool {
	return (r < ' ' || r > '~') && r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}
