package program

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/text"
)

// control matches a terminal's codes. The groups are the number and the letter of one that moves or erases.
var control = text.Pattern(`\x1b\[(\d*)([DGK])|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[()][A-Z0-9]|\x1b[78=>]|\r+\n?|\x08`)

// plain returns what a terminal would be left showing: no colours, and no spinner that was written over.
func plain(text string) string {
	if !strings.ContainsAny(text, "\x1b\r\x08") {
		return text
	}
	var shown []byte
	lineStart := 0
	write := func(s string) {
		if i := strings.LastIndexByte(s, '\n'); i >= 0 {
			lineStart = len(shown) + i + 1
		}
		shown = append(shown, s...)
	}
	back := func(n int) {
		for ; n > 0 && len(shown) > lineStart; n-- {
			_, size := utf8.DecodeLastRune(shown)
			shown = shown[:len(shown)-size]
		}
	}
	for {
		at := control().FindStringSubmatchIndex(text)
		if at == nil {
			return string(shown) + text
		}
		write(text[:at[0]])
		code, n, letter := text[at[0]:at[1]], 0, ""
		if at[2] >= 0 {
			n, _ = strconv.Atoi(text[at[2]:at[3]])
			letter = text[at[4]:at[5]]
		}
		switch text = text[at[1]:]; {
		case strings.HasSuffix(code, "\r\n"):
			write("\r\n")
		case code[0] == '\r' && text != "", letter == "G" && n <= 1, letter == "K" && n > 0:
			shown = shown[:lineStart]
		case letter == "D", code == "\x08":
			back(max(n, 1))
		}
	}
}
