// Package model says what it means to put prompts to a language model.
// Every other package speaks in these types.
package model

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
)

// The released defaults. A program that cannot honour a setting warns only of another value.
const (
	DefaultMaxTokens   = 500
	DefaultTemperature = 0.8
)

// MaxMessageBytes bounds one protocol message, and one reply from a source.
const MaxMessageBytes = 32 << 20

// Settings apply to every model call of one reflection.
type Settings struct {
	System string
	// MaxTokens is 0 if neither the caller nor the operator chose it.
	MaxTokens   int
	Temperature float64
	Stop        []string
}

// A Prompt is one model call.
type Prompt struct {
	Settings
	// ID tells the calls of one reflection apart, and is the same on every replay.
	ID string
	// Shared is the start of the text, which other calls have too. Own is the rest.
	Shared, Own Text
	// Need is how many tokens the step may take.
	Need int
	// Room is how many more the model may take for thinking.
	Room int
	// Turn, from 1, is set for a call that a panel takes turns at. Avoid has the members that should not get it.
	Turn  int
	Avoid []int
	// Cache asks the provider to keep Shared for the calls that follow, in this round or a later one.
	Cache bool
	// Hint is the model that the host, or its program, is asked to prefer.
	Hint string
	// After, if set, holds the call back for an earlier one of its round.
	After Wait
}

// A Wait lasts until the call with this ID has ended or released it, or for so long at most.
type Wait struct {
	ID     string
	AtMost time.Duration
}

// Text returns all that the model is asked.
func (p Prompt) Text() Text { return slices.Concat(p.Shared, p.Own) }

// Joined returns the prompt for a model that takes no system prompt.
func (p Prompt) Joined() Text { return slices.Concat(Text{p.System, "\n\n"}, p.Text()) }

// Budget returns how many tokens the reply may take.
func (p Prompt) Budget() int {
	return cmp.Or(p.MaxTokens, p.Need) + p.Room
}

// costlyTokens is a reviewer's need.
const costlyTokens = 4000

// Costly reports whether the budget is our own choice, and too large to spend on finding out that the model thinks.
func (p Prompt) Costly() bool { return p.MaxTokens == 0 && p.Need >= costlyTokens }

// A Reply is what a model wrote.
type Reply struct {
	Text  string
	Model string
	// Member, from 1, is which of a panel gave it. Members is how many the panel still has.
	Member, Members int `json:"-"`
	Usage
	// Truncated reports that the reply did not reach its end. Cut says why, unless that was its budget.
	Truncated bool
	Cut       string `json:",omitempty"`
	// Warnings name the settings that the source could not honour.
	Warnings []string
}

// Usage counts tokens. A source that has no count leaves it 0.
type Usage struct {
	// Input is all that was sent, and Cached the part of it that the provider had kept.
	Input, Cached, Output int
	// Estimated reports that Output is from [EstimateTokens], and InputEstimated that Input is.
	Estimated, InputEstimated bool
}

// Add counts another call in.
func (u *Usage) Add(other Usage) {
	u.Input, u.Cached, u.Output = u.Input+max(other.Input, 0), u.Cached+max(other.Cached, 0), u.Output+max(other.Output, 0)
	u.Estimated, u.InputEstimated = u.Estimated || other.Estimated, u.InputEstimated || other.InputEstimated
}

// A Model takes one call at a time, and is safe for concurrent use.
type Model interface {
	// Complete puts one prompt to the model. Its errors are, or wrap, a [*failure.Failure].
	Complete(ctx context.Context, p Prompt) (Reply, error)
}

// A Source answers the rounds of one reflection, in turn.
type Source interface {
	// Ask puts prompts that do not depend on each other.
	Ask(ctx context.Context, prompts []Prompt) Round
}

// A Round is what came of a set of prompts.
type Round struct {
	// Outcomes has one for each prompt, in order.
	Outcomes []Outcome
	// Warnings name the sources that were skipped.
	Warnings []string
}

// An Outcome is a reply, a failure, or the wait for either.
type Outcome struct {
	Reply
	// Source is the kind of source that was asked, such as "openai".
	Source  string
	Failure *failure.Failure `json:",omitempty"`
	// Pending is the call, if its reply can only come with the host's next request.
	Pending *Prompt `json:"-"`
}

// Replied reports whether the outcome is a reply.
func (o Outcome) Replied() bool { return o.Failure == nil && o.Pending == nil }

// OutcomeOf returns the outcome of a call that has ended.
func OutcomeOf(reply Reply, err error) Outcome {
	if err != nil {
		return Outcome{Failure: failure.Of(err)}
	}
	return Outcome{Reply: reply}
}

// Failed returns a round in which each of n calls failed alike.
func Failed(n int, f *failure.Failure) Round {
	return Round{Outcomes: slices.Repeat([]Outcome{{Failure: f}}, n)}
}

// Failure returns why the round is of no use: the user declined, or every call failed.
func (r Round) Failure() *failure.Failure {
	failures := r.Failures()
	if i := slices.IndexFunc(failures, func(f *failure.Failure) bool { return errors.Is(f, failure.ErrDeclined) }); i >= 0 {
		return failures[i]
	}
	if len(failures) > 0 && len(failures) == len(r.Outcomes) {
		return failures[0]
	}
	return nil
}

// Failures returns those of the calls that failed.
func (r Round) Failures() (failures []*failure.Failure) {
	for _, o := range r.Outcomes {
		if o.Failure != nil {
			failures = append(failures, o.Failure)
		}
	}
	return failures
}

// Waiting reports whether the round will go on once the host has replied.
func (r Round) Waiting() bool {
	return r.Failure() == nil && slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return o.Pending != nil })
}
