package received

import (
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/text"
)

var thinkingTags = []struct{ opening, closing string }{
	{"<think>", "</think>"},
	{"<thinking>", "</thinking>"},
	{"<thought>", "</thought>"},
	{"[THINK]", "[/THINK]"},
	{"Thinking...\n", "...done thinking."}, // ollama run
	{"<|channel>thought", "<channel|>"},    // Gemma
	{"<|channel|>analysis", "<|end|>"},     // gpt-oss
	{"<|channel|>commentary", "<|end|>"},   // gpt-oss
}

// gpt-oss frames each of its channels, the answer's too.
const (
	channelStart = "<|start|>assistant"
	finalChannel = "<|channel|>final<|message|>"
)

// WithoutThinking returns a reply less the thinking that it starts with, and
// reports whether there was any. Tags elsewhere, and the prompt's own, are text.
func WithoutThinking(reply string, prompt model.Text) (answer string, thought bool) {
	answer = reply
	for _, tag := range thinkingTags {
		isLikeIt := func(piece string) bool { return headlessEnd(piece, tag.opening, tag.closing) > 0 }
		if end := headlessEnd(answer, tag.opening, tag.closing); end > 0 && !slices.ContainsFunc(prompt, isLikeIt) {
			answer = answer[end:]
		}
	}
	for {
		block, rest := leadingBlock(answer)
		if next, _ := leadingBlock(rest); block == "" || next == "" && isFrom(prompt, block) {
			break
		}
		answer = strings.TrimLeft(rest, " ")
	}
	if final, ok := strings.CutPrefix(withoutChannelStart(answer), finalChannel); ok {
		answer = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(final), "<|return|>"), "<|end|>")
	}
	return text.TrimBlankLines(answer), answer != reply
}

// leadingBlock cuts off the block of thinking that text starts with. One that
// is never closed runs to the end: the model was cut off thinking.
func leadingBlock(text string) (block, rest string) {
	start := withoutChannelStart(text)
	for _, tag := range thinkingTags {
		if strings.HasPrefix(start, tag.opening) {
			_, rest, closed := strings.Cut(start, tag.closing)
			if !closed && strings.HasSuffix(tag.opening, "\n") { // Words, unlike tags, may be the reply's own.
				break
			}
			return start[:len(start)-len(rest)], rest
		}
	}
	return "", text
}

func withoutChannelStart(text string) string {
	return strings.TrimPrefix(strings.TrimLeft(text, " \t\r\n"), channelStart)
}

// isFrom reports whether a block is the material's: copied from it, or the
// rewrite of a text that starts with the same tag.
func isFrom(prompt model.Text, block string) bool {
	tag := block[:strings.IndexAny(block, ">]\n")+1]
	return slices.ContainsFunc(prompt, func(piece string) bool {
		return strings.HasPrefix(strings.TrimSpace(piece), tag) || strings.Contains(piece, block)
	})
}

// headlessEnd returns where thinking ends whose opening tag was part of the
// chat template: after a closing tag alone on its line. It returns 0 if there is none.
func headlessEnd(reply, opening, closing string) int {
	if !strings.Contains(reply, closing) {
		return 0
	}
	var fence text.Fence
	end := 0
	for line := range strings.Lines(reply) {
		end += len(line)
		if fence.Next(line); fence == "" && strings.TrimSpace(line) == closing {
			return end
		}
		if strings.Contains(line, opening) {
			break
		}
	}
	return 0
}
