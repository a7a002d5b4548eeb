package mirror

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/strategy"
)

// A Result is what the caller gets. Its JSON is public.
type Result struct {
	strategy.Conclusion
	Metadata Metadata `json:"metadata"`
	// Work is what was read.
	Work *material.Material `json:"-"`
}

// NoSource is the source of a review that had nothing to ask a model about.
const NoSource = "none"

// Metadata says how a result came about.
type Metadata struct {
	TokensUsed       int             `json:"tokens_used"`
	InputTokens      int             `json:"input_tokens"`
	InputEstimated   bool            `json:"input_estimated,omitempty"`
	CachedTokens     int             `json:"cached_tokens,omitempty"`
	ReflectionTimeMS int64           `json:"reflection_time_ms"`
	TokensEstimated  bool            `json:"tokens_estimated,omitempty"`
	Source           string          `json:"source"`
	Model            string          `json:"model,omitempty"`
	Strategy         string          `json:"strategy"`
	ModelCalls       int             `json:"model_calls"`
	ThreadID         string          `json:"thread_id,omitempty"`
	Models           []Spending      `json:"models,omitempty"`
	Truncated        bool            `json:"truncated,omitempty"`
	Incomplete       bool            `json:"incomplete,omitempty"`
	Root             string          `json:"root,omitempty"`
	Read             []string        `json:"read,omitempty"`
	Skipped          []material.Skip `json:"skipped,omitempty"`
	Warnings         []string        `json:"warnings,omitempty"`
}

// Spending is one model's share of a reflection.
type Spending struct {
	Source       string `json:"source"`
	Model        string `json:"model"`
	Calls        int    `json:"calls"`
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
}

// JSON returns the result as a model should read it.
func (r *Result) JSON() []byte { return encode(r) }

// FailureJSON returns what stands in a result's place.
func FailureJSON(err error) []byte {
	f := failure.Of(err)
	return encode(struct {
		Error   string `json:"error"`
		Details string `json:"details"`
	}{f.What, f.Details})
}

// encode writes one line, with < and & left as they are.
func encode(v any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // Our types hold only what JSON can.
	return bytes.TrimSpace(out.Bytes())
}

func newResult(request Request, work *material.Material, record rounds, c strategy.Conclusion) *Result {
	m := Metadata{Strategy: request.strategy().Name, Root: work.Root, Skipped: work.Skipped, Incomplete: c.Incomplete}
	m.warn(request.Warnings...)
	m.warn(work.Warnings...)
	for n, r := range record {
		m.warn(r.Warnings...)
		for i, o := range r.Outcomes {
			m.spend(o)
			if o.Replied() {
				m.count(r.Prompts[i], o)
			}
		}
		switch f, failures := r.Failure(), r.Failures(); {
		case errors.Is(f, failure.ErrNoModel):
			m.Source = source.Guided
			m.warn(f.Error())
		case f != nil && n == len(record)-1:
			m.warn(fmt.Sprintf("the reflection ended early, while %s: %v", r.Name, f))
		case len(failures) > 0:
			m.warn(fmt.Sprintf("%d of %d calls failed while %s, and were left out: %v", len(failures), len(r.Outcomes), r.Name, failures[0]))
		}
	}
	m.warn(c.Warnings...)
	if m.Source = cmp.Or(m.Source, NoSource); m.ModelCalls > 0 {
		m.Read = work.Paths()
	}
	return &Result{c, m, work}
}

// spend counts a call's tokens, even if its reply was of no use.
func (m *Metadata) spend(o model.Outcome) {
	if o.Usage == (model.Usage{}) {
		return
	}
	m.TokensUsed, m.InputTokens, m.CachedTokens = m.TokensUsed+o.Output, m.InputTokens+o.Input, m.CachedTokens+o.Cached
	m.TokensEstimated, m.InputEstimated = m.TokensEstimated || o.Estimated, m.InputEstimated || o.InputEstimated
	i := slices.IndexFunc(m.Models, func(s Spending) bool { return s.Source == o.Source && s.Model == o.Model })
	if i < 0 {
		i, m.Models = len(m.Models), append(m.Models, Spending{Source: o.Source, Model: o.Model})
	}
	s := &m.Models[i]
	s.InputTokens, s.OutputTokens = s.InputTokens+o.Input, s.OutputTokens+o.Output
	if o.Replied() {
		s.Calls++
	}
}

func (m *Metadata) count(p model.Prompt, o model.Outcome) {
	m.Source, m.Model = cmp.Or(m.Source, o.Source), cmp.Or(m.Model, o.Model)
	m.ModelCalls++
	m.warn(o.Warnings...)
	if o.Truncated {
		m.Truncated = true
		if o.Cut != "" {
			m.warn("a reply is not whole: " + o.Cut)
		} else {
			m.warn(fmt.Sprintf("a reply was cut off at max_tokens (%d); raise max_tokens", p.Budget()))
		}
	}
}

// warn adds each warning that the result does not have yet.
func (m *Metadata) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(m.Warnings, warning) {
			m.Warnings = append(m.Warnings, warning)
		}
	}
}
