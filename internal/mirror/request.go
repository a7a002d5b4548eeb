package mirror

import (
	"cmp"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/strategy"
)

// The bounds of a request.
const (
	MaxTextBytes   = 4 << 20
	MaxMaxTokens   = 32768
	MaxTemperature = 2
	MaxDepth       = 4
)

// A Request holds the arguments of one reflection. A zero field is absent.
type Request struct {
	Question     string
	Context      string
	SystemPrompt string
	UserPrompt   string
	Answer       string
	Strategy     string
	ThreadID     string
	MaxTokens    *int
	Temperature  *float64
	Depth        *int
	// Warnings are about how the arguments were given.
	Warnings []string
}

// takes says, for each argument that is not free text, what it takes.
var takes = map[string]string{
	"max_tokens":  "a whole number from 1 to 32768",
	"temperature": "a number from 0 to 2",
	"depth":       "a whole number from 1 to 4",
	"strategy":    "one of " + strings.Join(strategy.Names(), ", "),
	"thread_id":   "the string that an earlier result gave as metadata.thread_id",
}

func invalid(argument string) error {
	return model.Fail("invalid "+argument, "%s takes %s", argument, cmp.Or(takes[argument], "a string"))
}

// Check returns the first thing wrong with the request.
func (r Request) Check() error {
	if size := len(r.Question) + len(r.Context) + len(r.SystemPrompt) + len(r.UserPrompt) + len(r.Answer); size > MaxTextBytes {
		return model.Fail("the text is over the limit of 4 MiB", "this call holds %d bytes; pass only the part of the context that the question needs", size)
	}
	s, known := r.strategy()
	switch {
	case blank(r.Question):
		return model.Fail("question is required", "pass question, a string: what to reflect on, or the problem being solved")
	case !known:
		return invalid("strategy")
	case s.NeedsAnswer && blank(r.Answer):
		return model.Fail(s.Name+" needs answer", "pass the draft to review as answer, or use the strategy critique or calibrate")
	case !within(r.Depth, 1, MaxDepth):
		return invalid("depth")
	}
	return CheckSettings(r.MaxTokens, r.Temperature)
}

// CheckSettings returns an error if either setting is present and out of bounds.
func CheckSettings(maxTokens *int, temperature *float64) error {
	if !within(maxTokens, 1, MaxMaxTokens) {
		return invalid("max_tokens")
	}
	if !within(temperature, 0, MaxTemperature) {
		return invalid("temperature")
	}
	return nil
}

func (r Request) strategy() (strategy.Strategy, bool) {
	return strategy.Named(cmp.Or(strings.ToLower(strings.TrimSpace(r.Strategy)), strategy.Default))
}

// settings lays the request over the operator's defaults.
func (r Request) settings(s model.Settings) model.Settings {
	s.System = cmp.Or(present(r.SystemPrompt), present(s.System), strategy.DefaultSystem)
	s.MaxTokens = valueOr(r.MaxTokens, s.MaxTokens)
	s.Temperature = valueOr(r.Temperature, s.Temperature)
	return s
}

func within[T int | float64](value *T, low, high T) bool {
	return value == nil || *value >= low && *value <= high
}

func valueOr[T any](value *T, absent T) T {
	if value == nil {
		return absent
	}
	return *value
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// present returns text, or nothing if it is blank.
func present(text string) string {
	if blank(text) {
		return ""
	}
	return text
}
