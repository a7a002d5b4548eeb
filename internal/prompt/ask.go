package prompt

import "github.com/toby/mirror-mcp/internal/model"

// A Step is a set of calls that do not depend on each other.
type Step struct {
	// Name says what is being done, as in "planning checks".
	Name    string
	Prompts []model.Prompt
}

// Ask returns a reply for each of a step's prompts; that of a call which failed
// has no text. It reports false if none has any, or if they have yet to come.
type Ask func(Step) ([]model.Reply, bool)

// All puts a step's prompts. There is a reply for each, whatever came of them.
func (ask Ask) All(name string, prompts ...model.Prompt) ([]model.Reply, bool) {
	replies, ok := ask(Step{name, prompts})
	if !ok {
		replies = make([]model.Reply, len(prompts))
	}
	return replies, ok
}

// One puts a step of one prompt.
func (ask Ask) One(name string, p model.Prompt) (model.Reply, bool) {
	replies, ok := ask.All(name, p)
	return replies[0], ok
}

// Whole returns the text of a reply that was not cut off. Only such a reply
// may give a vote, a verdict or a revision.
func Whole(r model.Reply) string {
	if r.Truncated {
		return ""
	}
	return r.Text
}
