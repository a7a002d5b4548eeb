// Package strategy holds the ways of reflecting, and their prompts.
// It is pure: no I/O, no clock.
//
// A strategy is a straight-line function that is run again from its start
// after each round. It replays the rounds so far, and stops at the first step
// that has none. So a reflection can resume anywhere, from its replies alone.
package strategy

import (
	"slices"

	"github.com/toby/mirror-mcp/internal/model"
)

// Default is the strategy of a call that names none.
const Default = "critique"

var all = []Strategy{critique, verify, calibrate, refine}

// A Strategy decides what each model call sees, and what the replies add up to.
type Strategy struct {
	Name        string
	NeedsAnswer bool
	// blind is set if some calls must not see the draft.
	blind bool
	// perDepth is how many rounds, checks or samples each unit of depth buys.
	perDepth int
	text     texts
	// run returns what it has found so far as soon as an ask reports false.
	run func(Input, *transcript) Conclusion
}

// Input is what a strategy knows of the request.
type Input struct {
	Question, Context, Answer string
	// Instructions, if set, replace those of the calls that write the reflection.
	Instructions string
	// Thread is an excerpt of the earlier turns.
	Thread      string
	Depth       int
	Temperature float64
}

// A Step is a set of calls that do not depend on each other.
type Step struct {
	// Name says what is being done, as in "planning checks".
	Name    string
	Prompts []string
}

// A Round holds a reply for each prompt of a step. At least one has text.
type Round []Reply

// A Reply has no text if its call failed.
type Reply struct {
	Text      string
	Truncated bool
}

// A Conclusion is what a strategy found.
type Conclusion struct {
	Reflection    string
	Verdict       Verdict
	Confidence    *float64
	RevisedAnswer string
	Steps         []Exchange
	Warnings      []string
}

// An Exchange is one question put to the model, and its answer in short.
type Exchange struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// All returns the strategies, the default first.
func All() []Strategy { return slices.Clone(all) }

// Names returns the names of [All].
func Names() (names []string) {
	for _, s := range all {
		names = append(names, s.Name)
	}
	return names
}

// Named returns the strategy of that name, if there is one.
func Named(name string) (Strategy, bool) {
	i := slices.IndexFunc(all, func(s Strategy) bool { return s.Name == name })
	if i < 0 {
		return Strategy{}, false
	}
	return all[i], true
}

// Next returns what the rounds so far show, and the step to take next, or nil
// if there is none. The conclusion is fit to return even if that step is never taken.
func (s Strategy) Next(in Input, rounds []Round) (Conclusion, *Step) {
	t := &transcript{rounds: rounds}
	c := s.run(in, t)
	if s.blind && (quotes(in.Context, in.Answer) || quotes(in.Question, in.Answer)) {
		c.warn("context or question holds the draft, so the blind calls saw it; pass the draft only as answer")
	}
	return c, t.next
}

// Summary says in a line what the strategy is for.
func (s Strategy) Summary() string { return s.text.get("summary") }

// Invitation asks a host's model to use the strategy.
func (s Strategy) Invitation() string { return s.text.get("invitation") }

type transcript struct {
	rounds []Round
	next   *Step
}

// ask returns the replies to a step, or reports false if they have yet to come.
func (t *transcript) ask(name string, prompts ...string) (Round, bool) {
	if len(t.rounds) == 0 {
		t.next = &Step{name, prompts}
		return nil, false
	}
	round := t.rounds[0]
	t.rounds = t.rounds[1:]
	return round, true
}

func (t *transcript) askOne(name, prompt string) (Reply, bool) {
	round, ok := t.ask(name, prompt)
	if !ok {
		return Reply{}, false
	}
	return round[0], true
}

// whole returns the text of a reply that was not cut off. Only such a reply
// may give a vote, a verdict or a revision.
func (r Reply) whole() string {
	if r.Truncated {
		return ""
	}
	return r.Text
}

func (c *Conclusion) warn(warning string) { c.Warnings = append(c.Warnings, warning) }

// step records an exchange, short enough to keep a result under 8 KB.
func (c *Conclusion) step(question, answer string) {
	c.Steps = append(c.Steps, Exchange{model.Clip(question, 300), model.Clip(answer, 500)})
}
