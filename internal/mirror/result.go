package mirror

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/strategy"
)

// A Result is what the caller gets. Its JSON is public.
type Result struct {
	Reflection    string              `json:"reflection"`
	Verdict       strategy.Verdict    `json:"verdict,omitempty"`
	Confidence    *float64            `json:"confidence,omitempty"`
	RevisedAnswer string              `json:"revised_answer,omitempty"`
	Steps         []strategy.Exchange `json:"steps,omitempty"`
	Metadata      Metadata            `json:"metadata"`
}

// Metadata says how a result came about.
type Metadata struct {
	TokensUsed       int      `json:"tokens_used"`
	ReflectionTimeMS int64    `json:"reflection_time_ms"`
	TokensEstimated  bool     `json:"tokens_estimated,omitempty"`
	Source           string   `json:"source"`
	Model            string   `json:"model,omitempty"`
	Strategy         string   `json:"strategy"`
	ModelCalls       int      `json:"model_calls"`
	ThreadID         string   `json:"thread_id,omitempty"`
	Truncated        bool     `json:"truncated,omitempty"`
	Warnings         []string `json:"warnings,omitempty"`
}

// JSON returns a [*Result] or a [*model.Failure] as a model should read it:
// on one line, with < and & left as they are.
func JSON[T *Result | *model.Failure](v T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // Both types hold only what JSON can.
	return bytes.TrimSpace(out.Bytes())
}

func (r *reflection) result(c strategy.Conclusion) *Result {
	r.warn(c.Warnings...)
	m := r.state.Metadata
	m.Strategy = r.strategy.Name
	m.ReflectionTimeMS = max(time.Since(r.state.Started).Milliseconds(), 0) // Replicas' clocks differ.
	return &Result{
		Reflection:    c.Reflection,
		Verdict:       c.Verdict,
		Confidence:    c.Confidence,
		RevisedAnswer: c.RevisedAnswer,
		Steps:         c.Steps,
		Metadata:      m,
	}
}

func (r *reflection) count(reply model.Reply) {
	m := &r.state.Metadata
	m.ModelCalls++
	m.TokensUsed += reply.Tokens
	m.TokensEstimated = m.TokensEstimated || reply.Estimated
	m.Model = cmp.Or(m.Model, model.Clip(reply.Model, 200))
	r.warn(reply.Warnings...)
	if reply.Truncated {
		m.Truncated = true
		r.warn(fmt.Sprintf("a reply was cut off at max_tokens (%d); raise max_tokens", r.state.Settings.MaxTokens))
	}
}

// warn adds each warning that the result does not have yet.
func (r *reflection) warn(warnings ...string) {
	m := &r.state.Metadata
	for _, warning := range warnings {
		if !slices.Contains(m.Warnings, warning) {
			m.Warnings = append(m.Warnings, warning)
		}
	}
}
