// Package strategy holds the ways of reflecting, a file and a prompt each.
// It does no I/O of its own, and reads no clock.
//
// A strategy is a straight-line function that asks for one round of replies
// after another. Given the same replies it asks the same questions, so a
// reflection can resume anywhere by being replayed.
package strategy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/review"
	"github.com/toby/mirror-mcp/internal/text"
)

// Default is the strategy of a call that names none.
const Default = "critique"

var all = []Strategy{critique, verify, calibrate, refine, reviewing, audit}

// A Strategy decides what each model call sees, and what the replies add up to.
type Strategy struct {
	// Name is also that of its prompts' file, NAME.md.
	Name string
	// Summary says in a line what it is for.
	Summary string
	// Needs are sets of arguments. A call must give one of each.
	Needs [][]string
	// Material is what it takes files and diff for.
	Material material.Use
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
	// Work is what files and diff came to.
	Work   *material.Material
	Review review.Options
	// Instructions, if set, replace those of the calls that write the reflection.
	Instructions string
	// Thread is an excerpt of the earlier turns.
	Thread string
	Depth  int
	model.Settings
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

// Run reflects. The conclusion is fit to return even if ask cut it short.
func (s Strategy) Run(in Input, ask prompt.Ask) Conclusion { return s.reflect(s.start(in, ask)) }

// Worksheet returns the steps for the calling model to take by itself.
func (s Strategy) Worksheet(in Input) string {
	role := in.System
	if role == DefaultSystem {
		role = ""
	}
	r := s.start(in, nil)
	return r.prompt("worksheet", 0, prompt.With{"Role": role, "Paths": strings.Join(r.Work.Paths(), ", ")}).Text().String()
}

// Invitation asks a host's model to use the strategy.
func (s Strategy) Invitation() string {
	return s.start(Input{}, nil).prompt("invitation", 0, nil).Text().String()
}

// A run is one strategy at work on one input.
type run struct {
	Input
	// N is how many rounds, checks, samples or sections the depth buys.
	N      int
	ask    prompt.Ask
	writer *prompt.Writer
	// shown is the text whose marker lines a reply may only be copying.
	shown *reply.Material
}

func (s Strategy) start(in Input, ask prompt.Ask) *run {
	in.Work = cmp.Or(in.Work, new(material.Material))
	return &run{
		Input: in, N: s.perDepth * in.Depth, ask: ask, writer: writerOf(s.Name),
		shown: reply.Shown(append(in.evidence(), in.Question, in.Answer)...),
	}
}

func (in Input) evidence() []string {
	texts := []string{in.Context}
	for _, d := range slices.Concat(in.Documents, in.Work.Documents) {
		texts = append(texts, d.Text)
	}
	return texts
}
