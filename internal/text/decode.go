package text

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file's bytes into text. If some were not UTF-8, the warning says where.
func Decode(name string, data []byte) (text, warning string) {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // It replaces what it cannot read.
	text = string(decoded)
	if replacement := string(utf8.RuneError); strings.Count(text, replacement) > bytes.Count(data, []byte(replacement)) {
		line := 1 + strings.Count(text[:strings.Index(text, replacement)], "\n")
		warning = fmt.Sprintf("%s is not UTF-8 at line %d, so the model saw U+FFFD there; save it as UTF-8", name, line)
	}
	return text, warning
}

// IsBinary reports whether a text is none, by git's rule: it holds a NUL.
func IsBinary(text string) bool { return strings.ContainsRune(text, 0) }
