package model

import (
	"strings"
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
	mentioned := strings.Contains(before, opening) || strings.Count(before, "`")%2 == 1 ||
		strings.HasSuffix(before, " ") && strings.IndexAny(after, " .,") == 0
	if !found || mentioned {
		return text
	}
	return after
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
