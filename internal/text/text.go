// Package text holds the small jobs on strings that every other package has: decoding, shortening and joining.
package text

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Clip shortens text to at most limit bytes. It cuts from the middle, since a
// conclusion comes last.
func Clip(text string, limit int) string {
	const gap = " […] "
	if len(text) <= limit {
		return text
	}
	head := max(limit-len(gap), 0) / 2
	tail := len(text) - head
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return text[:head] + gap + text[tail:]
}

// OneLine returns text with its white space folded, clipped to limit bytes.
func OneLine(text string, limit int) string {
	return Clip(strings.Join(strings.Fields(Clip(text, 8*limit)), " "), limit)
}

// TrimBlankLines drops the blank lines that a text starts with. Its first line keeps its indentation.
func TrimBlankLines(text string) string {
	rest := strings.TrimLeft(text, " \t\r\n")
	if rest == "" {
		return ""
	}
	return text[strings.LastIndexByte(text[:len(text)-len(rest)], '\n')+1:]
}

// Paragraphs joins the parts that are not empty, with a blank line between them.
func Paragraphs(parts ...string) string { return join(parts, "\n\n") }

// Sentences joins the parts that are not empty, with a space between them.
func Sentences(parts ...string) string { return join(parts, " ") }

func join(parts []string, gap string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), gap)
}

// Plural returns a count with its noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// SomeOf lists the first names and counts the rest.
func SomeOf(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
