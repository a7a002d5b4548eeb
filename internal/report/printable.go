package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Printable drops the control characters with which a model's text could drive a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// WriteJSON writes a line of JSON. It escapes the control characters that JSON lets stand, and a terminal obeys.
func WriteJSON(w io.Writer, data []byte) error {
	var line strings.Builder
	for _, r := range string(data) {
		if unicode.IsControl(r) && r != '\n' {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, line.String()+"\n")
	return err
}
