package model

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

var thinkingTags = [][2]string{
	{"<think>", "</think>"},
	{"<thinking>", "</thinking>"},
	{"<thought>", "</thought>"},
	{"[THINK]", "[/THINK]"},
}

// WithoutThinking returns text less the thinking that a model wrote inline.
// A tag that is only mentioned, in a sentence or in backticks, stays.
func WithoutThinking(text string) string {
	for _, tag := range thinkingTags {
		text = dropBlocks(dropHeadless(text, tag[0], tag[1]), tag[0], tag[1])
	}
	return strings.TrimSpace(text)
}

// dropHeadless removes thinking whose opening tag was part of the chat template.
func dropHeadless(text, opening, closing string) string {
	before, after, found := strings.Cut(text, closing)
	if !found || strings.Contains(before, opening) || isMention(before, after) {
		return text
	}
	return after
}

// isMention reports whether a tag between before and after is in code, in quotes or in mid-sentence.
func isMention(before, after string) bool {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, " "))
	return strings.Count(before, "```")%2 == 1 || strings.Count(line, "`")%2 == 1 ||
		strings.HasSuffix(line, `"`) && next == '"' ||
		strings.HasSuffix(line, " ") && (unicode.IsLower(next) || next == '.' || next == ',')
}

// dropBlocks removes each block that opens a line outside a code fence.
// One that is never closed runs to the end: the model was cut off thinking.
func dropBlocks(text, opening, closing string) string {
	if !strings.Contains(text, opening) {
		return text
	}
	var kept strings.Builder
	fenced := false
	for text != "" {
		start := strings.TrimLeft(text, " \t")
		if !fenced && strings.HasPrefix(start, opening) {
			_, text, _ = strings.Cut(start, closing)
			continue
		}
		if strings.HasPrefix(start, "```") {
			fenced = !fenced
		}
		_, rest, _ := strings.Cut(text, "\n")
		kept.WriteString(text[:len(text)-len(rest)])
		text = rest
	}
	return kept.String()
}
