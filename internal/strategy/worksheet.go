package strategy

import "github.com/toby/mirror-mcp/internal/model"

// Worksheet returns the steps for the calling model to take by itself. It quotes
// little, since the caller has just written all of it.
func (s Strategy) Worksheet(in Input, role string) string {
	line := func(label, text string, limit int) string {
		if text == "" {
			return ""
		}
		return label + ": " + model.OneLine(text, limit)
	}
	steps := s.text.counted("worksheet", s.perDepth*in.Depth)
	deeper := ""
	if in.Depth > 1 && s.text.has("worksheet, deeper") {
		deeper = s.text.counted("worksheet, deeper", in.Depth)
	}
	return paragraphs(
		common.get("worksheet"),
		line("Earlier in this thread", in.Thread, 1500),
		line("Question", in.Question, 600),
		line("Your draft", in.Answer, 400),
		line("Take this role", role, 600),
		steps,
		deeper,
		line("Throughout, follow your own instructions", in.Instructions, 1000),
	)
}
