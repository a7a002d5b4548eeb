package eval

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// This file tells a program's code from its layout and comments. It is no parser:
// where it errs, it is to take a real fix for layout, which only costs an item.

// tokens matches a comment, as its one group, or else a string, a word, a line break or a sign.
func tokens(comment, word string) func() *regexp.Regexp {
	return text.Pattern(`(?s)(` + comment + `)|""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`|" + word + `|\n|\S`)
}

const word = `[\pL\pN_]+`

var (
	slashTokens = tokens(`//[^\n]*|/\*.*?\*/|<!--.*?-->`, word)
	hashTokens  = tokens(`#[^\n]*|\\\n`, word)
	dashTokens  = tokens(`--[^\n]*|/\*.*?\*/`, word)
	shellTokens = tokens(`#[^\n]*|\\\n`, `[^\s"';]+`) // A space is syntax there.
	goImports   = text.Pattern(`(?ms)^import \(.*?^\)`)
)

func tokensOf(ending string) *regexp.Regexp {
	switch ending {
	case ".py", ".rb", ".pl", ".pm", ".r", ".R", ".jl", ".ex", ".exs", ".ps1":
		return hashTokens()
	case ".lua", ".sql", ".hs":
		return dashTokens()
	case ".sh", ".bash":
		return shellTokens()
	}
	return slashTokens()
}

// A piece is one token of code, on the line where it starts, counting from 0.
type piece struct {
	text         string
	line, column int
	// first is set if no code comes before it on its line.
	first bool
}

// codeOf returns each line of a file without what a formatter or a comment could change.
func codeOf(name, source string) []string {
	ending := path.Ext(name)
	if source = strings.ReplaceAll(source, "\r\n", "\n"); ending == ".go" { // Gofmt sorts them, and the compiler checks them.
		source = goImports().ReplaceAllStringFunc(source, func(block string) string { return strings.Repeat("\n", strings.Count(block, "\n")) })
	}
	all := scan(tokensOf(ending), source)
	if ending == ".py" {
		all = python(all)
	}
	lines := make([]string, strings.Count(source, "\n")+1)
	for i, t := range all {
		last := i+1 == len(all) || all[i+1].first
		switch {
		case t.text == "," && last && i+1 < len(all) && isCloser(all[i+1].text):
			continue
		case t.text == ";" && last && slices.Contains([]string{".go", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"}, ending):
			continue
		case len(t.text) > 1 && t.text[0] == '\'' && !strings.HasSuffix(ending, "sh"):
			t.text = strings.ReplaceAll(t.text, "'", `"`)
		}
		for n, part := range strings.Split(t.text, "\n") {
			lines[t.line+n] += part + " "
		}
	}
	return lines
}

func scan(pattern *regexp.Regexp, source string) (all []piece) {
	line, first := 0, true
	for _, at := range pattern.FindAllStringSubmatchIndex(source, -1) {
		s, isComment := source[at[0]:at[1]], at[2] >= 0
		switch {
		case s == "\n":
			first = true
		case !isComment && first:
			all, first = append(all, piece{s, line, at[0] - 1 - strings.LastIndexByte(source[:at[0]], '\n'), true}), false
		case !isComment:
			all = append(all, piece{text: s, line: line})
		}
		line += strings.Count(s, "\n")
	}
	return all
}

func isCloser(s string) bool { return s == ")" || s == "]" || s == "}" }

// python drops docstrings and the brackets that only wrap a line, and puts each statement's depth before it.
func python(all []piece) (code []piece) {
	var indents []int
	var wraps []bool // For each open bracket.
	for i, t := range all {
		if t.first && len(wraps) == 0 {
			if strings.HasPrefix(t.text, `"""`) || strings.HasPrefix(t.text, "'''") {
				continue
			}
			indents = append(slices.DeleteFunc(indents, func(column int) bool { return column >= t.column }), t.column)
			code = append(code, piece{text: strings.Repeat(">", len(indents)), line: t.line, first: true})
		}
		wrap := false
		switch {
		case t.text == "(", t.text == "[", t.text == "{":
			wrap = t.text == "(" && i > 0 && i+1 < len(all) && all[i+1].first && slices.Contains([]string{"=", "return", "import", "if", "assert"}, all[i-1].text)
			wraps = append(wraps, wrap)
		case isCloser(t.text) && len(wraps) > 0:
			wrap, wraps = wraps[len(wraps)-1], wraps[:len(wraps)-1]
			if last := len(code) - 1; wrap && code[last].text == "," {
				code = code[:last]
			}
		}
		if !wrap {
			code = append(code, t)
		}
	}
	return code
}

// sameCode reports whether two versions of a file differ only in layout and comments.
func sameCode(a, b []string) bool { return strings.Join(a, "") == strings.Join(b, "") }
