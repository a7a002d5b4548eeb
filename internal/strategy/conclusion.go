package strategy

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// A Conclusion is what a strategy found. Its JSON is public.
type Conclusion struct {
	Reflection    string            `json:"reflection"`
	Verdict       finding.Verdict   `json:"verdict,omitempty"`
	Confidence    *float64          `json:"confidence,omitempty"`
	RevisedAnswer string            `json:"revised_answer,omitempty"`
	Findings      []finding.Finding `json:"findings,omitempty"`
	Closed        []finding.Closed  `json:"closed,omitempty"`
	Claims        []Claim           `json:"claims,omitempty"`
	Steps         []Exchange        `json:"steps,omitempty"`

	Warnings []string `json:"-"`
	// Elsewhere, Incomplete and Unreviewed are as in a [review.Result].
	Elsewhere  []finding.Finding `json:"-"`
	Incomplete bool              `json:"-"`
	Unreviewed []string          `json:"-"`
	// Verbatim is set if the reflection is only what the model wrote, which max_tokens bounds.
	Verbatim bool `json:"-"`
}

// verdictSentence opens a reflection with the verdict.
func verdictSentence(v finding.Verdict) string {
	switch v {
	case finding.Holds:
		return "The draft holds."
	case finding.Flawed:
		return "The draft is flawed."
	default:
		return "The verdict is uncertain: the draft was neither confirmed nor refuted."
	}
}

// An Exchange is one question put to the model, and its answer in short.
type Exchange struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
	Model    string `json:"model,omitempty"`
}

func (c *Conclusion) step(by model.Reply, question, answer string) {
	c.Steps = append(c.Steps, Exchange{text.Clip(question, 300), text.Clip(answer, 500), by.Model})
}

func (c *Conclusion) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// readVerdict returns the verdict that ends a reply, or else [strategy.Uncertain] with a warning.
func (c *Conclusion) readVerdict(judgement model.Reply, shown *reply.Material) finding.Verdict {
	verdict, ok := reply.ReadVerdict(prompt.Whole(judgement), shown)
	switch {
	case ok:
		return finding.Verdict(verdict)
	case judgement.Truncated:
		c.warn("the verdict is uncertain because its reply was cut off; raise max_tokens")
	default:
		c.warn("the verdict is uncertain because the model's VERDICT line could not be read")
	}
	return finding.Uncertain
}

// warnIfNotBlind is for the strategies whose calls must not see the draft.
func (c *Conclusion) warnIfNotBlind(in Input) {
	if slices.ContainsFunc(append(in.evidence(), in.Question), func(text string) bool { return quotes(text, in.Answer) }) {
		c.warn("context, a file or question holds the draft, so the blind calls saw it; pass the draft only as answer")
	}
}

// quotes reports whether text holds the draft, and the draft is a sentence or
// more. A shorter one, such as 42, turns up by chance.
func quotes(text, draft string) bool {
	if len(draft) < 24 && len(strings.Fields(draft)) < 4 || 2*len(text) < len(draft) {
		return false
	}
	return strings.Contains(squeeze(text), strings.TrimSuffix(squeeze(draft), "."))
}

// squeeze evens out case and white space.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}
