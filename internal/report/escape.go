package report

import (
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// This file keeps a text from acting as Markdown. GitHub finds mentions and
// links after it has undone a backslash, so only code is safe from it.

var (
	// piece is a span of code, or else a word.
	piece = text.Pattern("`[^`]+`[.,;:!?)]*(?:\\s|$)|\\S+")
	// active is what Markdown or GitHub would act on: markup, an address, an emoji, an issue or a commit.
	active = text.Pattern("[\\\\`*_\\[\\]<>&@#|~$]|:.|(?i:www\\.|\\bgh-\\d|\\b[0-9a-f]{7,40}\\b)")
)

// words returns a text as one line of Markdown, in which each word that could act is code.
func words(s string) string {
	if s = strings.TrimSpace(inline(s)); s != "" && strings.Trim(s, "-= \t") == "" { // It would make a heading of the line above.
		return span(s)
	}
	pieces := piece().FindAllString(s, -1)
	for i, p := range pieces {
		p = strings.TrimRight(p, " \t")
		word := strings.TrimRight(p, ".,;:!?")
		if end := strings.LastIndexByte(p, '`'); p[0] == '`' && end > 1 && strings.Count(p, "`") == 2 && strings.Trim(p[end+1:], ".,;:!?)") == "" {
			p = span(p[1:end]) + p[end+1:]
		} else if active().MatchString(word) {
			p = span(word) + p[len(word):]
		}
		pieces[i] = p
	}
	return strings.Join(pieces, " ")
}

// prose is [words] for a text of many lines, whose blocks of code stay so.
func prose(s string) string {
	var out, code strings.Builder
	var fence text.Fence
	for line := range strings.Lines(s) {
		switch edge := fence.Next(line); {
		case edge:
			out.WriteString(fenced("", code.String()))
			code.Reset()
		case fence != "":
			code.WriteString(line)
		default:
			out.WriteString(words(line) + "\n")
		}
	}
	return strings.TrimSpace(out.String() + fenced("", code.String()))
}

// span returns a text as code within a line.
func span(s string) string {
	s = inline(s)
	marks := backticks(s, 1)
	if strings.Contains(s, "`") {
		s = " " + s + " "
	}
	return marks + s + marks
}

// fenced returns a text as a block of code, or nothing if it is empty.
func fenced(language, s string) string {
	if s = strings.TrimRight(Printable(s), "\n"); s == "" {
		return ""
	}
	marks := backticks(s, 3)
	return marks + language + "\n" + s + "\n" + marks + "\n"
}

// backticks returns a run of at least so many, which s does not hold.
func backticks(s string, least int) string {
	run := 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
