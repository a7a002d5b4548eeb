// Package strategy holds the ways of reflecting, a file and a prompt each.
// It is pure: no I/O, no clock.
//
// A strategy is a straight-line function that asks for one round of replies
// after another. Given the same replies it asks the same questions, so a
// reflection can resume anywhere by being replayed.
package strategy

import (
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// Default is the strategy of a call that names none.
const Default = "critique"

var all = []Strategy{critique, verify, calibrate, refine, review, audit}

// A Strategy decides what each model call sees, and what the replies add up to.
type Strategy struct {
	// Name is also that of its prompts' file, NAME.md.
	Name string
	// Summary says in a line what it is for.
	Summary string
	// Needs are sets of arguments. A call must give one of each.
	Needs [][]string
	// PartsPerDepth is set if it takes the work in parts.
	PartsPerDepth int
	// perDepth is how many rounds, checks, samples or sections each unit of depth buys.
	perDepth int
	// reflect returns what it has found so far as soon as an ask reports false.
	reflect func(*run) Conclusion
}

// Input is what a strategy knows of the request.
type Input struct {
	Question, Context, Answer string
	// Documents are more context, each under its name.
	Documents []text.Document
	// Work is what files and diff came to. LookUp finds more of the project, by a path or a name.
	Work   material.Material
	LookUp func(need string) []text.Document
	// Instructions, if set, replace those of the calls that write the reflection.
	Instructions string
	// Thread is an excerpt of the earlier turns.
	Thread string
	Depth  int
	model.Settings
}

// A Step is a set of calls that do not depend on each other.
type Step struct {
	// Name says what is being done, as in "planning checks".
	Name    string
	Prompts []model.Prompt
}

// Ask returns a reply for each of a step's prompts; that of a call which failed
// has no text. It reports false if none has any, or if they have yet to come.
type Ask func(Step) ([]model.Reply, bool)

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

// Run reflects. The conclusion is fit to return even if ask cut it short.
func (s Strategy) Run(in Input, ask Ask) Conclusion { return s.reflect(s.start(in, ask)) }

// Worksheet returns the steps for the calling model to take by itself.
func (s Strategy) Worksheet(in Input) string {
	role := in.System
	if role == DefaultSystem {
		role = ""
	}
	return s.start(in, nil).prompt("worksheet", 0, with{"Role": role, "Paths": strings.Join(in.Work.Paths(), ", ")}).Text().String()
}

// Invitation asks a host's model to use the strategy.
func (s Strategy) Invitation() string {
	return s.start(Input{}, nil).prompt("invitation", 0, nil).Text().String()
}

// A run is one strategy at work on one input.
type run struct {
	Input
	// N is how many rounds, checks, samples or sections the depth buys.
	N     int
	name  string
	asker Ask
	// shown is the text whose marker lines a reply may only be copying.
	shown *reply.Material
	// suffixes spares each prompt the digest of the same material.
	suffixes map[string]string
}

func (s Strategy) start(in Input, ask Ask) *run {
	return &run{
		Input: in, N: s.perDepth * in.Depth, name: s.Name, asker: ask,
		shown: reply.Shown(append(in.evidence(), in.Question, in.Answer)...), suffixes: map[string]string{},
	}
}

func (in Input) evidence() []string {
	texts := []string{in.Context}
	for _, d := range slices.Concat(in.Documents, in.Work.Documents) {
		texts = append(texts, d.Text)
	}
	return texts
}

func (r *run) ask(name string, prompts ...model.Prompt) ([]model.Reply, bool) {
	return r.asker(Step{name, prompts})
}

func (r *run) askOne(name string, prompt model.Prompt) (model.Reply, bool) {
	replies, ok := r.ask(name, prompt)
	if !ok {
		return model.Reply{}, false
	}
	return replies[0], true
}

// whole returns the text of a reply that was not cut off. Only such a reply
// may give a vote, a verdict or a revision.
func whole(r model.Reply) string {
	if r.Truncated {
		return ""
	}
	return r.Text
}
