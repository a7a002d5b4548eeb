// Package model says what it means to put a prompt to a language model.
// Every other package speaks in these types.
package model

import "context"

// The settings of a call for which neither the caller nor the operator chose any.
const (
	DefaultMaxTokens   = 500
	DefaultTemperature = 0.8
)

// MaxMessageBytes bounds one protocol message, and one reply from a source.
const MaxMessageBytes = 32 << 20

// Settings apply to every model call of one reflection.
type Settings struct {
	System      string
	MaxTokens   int
	Temperature float64
	Stop        []string
}

// A Prompt is one model call.
type Prompt struct {
	Settings
	// ID tells the calls of one reflection apart, and is stable when it resumes.
	ID   string
	Text string
}

// A Reply is what a model wrote.
type Reply struct {
	Text  string
	Model string
	// Tokens counts what was generated. A source that has no count leaves it 0.
	Tokens int
	// Estimated reports that Tokens is from [EstimateTokens].
	Estimated bool
	// Truncated reports that the reply hit MaxTokens.
	Truncated bool
	// Warnings name the settings that the source could not honour.
	Warnings []string
}

// A Source reaches a model. It is safe for concurrent use.
type Source interface {
	// Complete puts one prompt to the model. Its errors are, or wrap, a
	// [*Failure]; those that steer the reflection also wrap [ErrUnavailable],
	// [ErrDeclined] or [ErrSilent], or are [ErrPending].
	Complete(ctx context.Context, p Prompt) (Reply, error)
}
