package source

import (
	"cmp"
	"context"
	"slices"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source/program"
	"github.com/toby/mirror-mcp/internal/source/received"
	"github.com/toby/mirror-mcp/internal/text"
)

// ErrNoSampling skips a host whose client has no model to offer.
var ErrNoSampling = failure.New("this client offers no sampling",
	"add a source to --model, such as cli/claude, ollama/MODEL or guided").Because(failure.ErrUnavailable)

// Open returns the entry's source for one reflection. Its replies are fit to
// show: they have text, and no thinking. Its failures name the entry.
func (e Entry) Open(caller Caller) model.Source {
	switch e.Kind {
	case Guided:
		fix := "--model cli/claude (or cli/codex, cli/gemini, ollama/MODEL, openai/MODEL)"
		if own := caller.Agent.Program(); own != "" {
			fix = "--model cli/" + own
		}
		return failing{failure.New("no model was consulted", "for a real second opinion, start mirror-mcp with %s", fix).Because(failure.ErrNoModel)}
	case Host:
		return tidy{e.Text, Host, e.Name, cmp.Or[model.Source](caller.Host, failing{ErrNoSampling})}
	case Self:
		return tidy{e.Text, "cli", caller.Agent.Model, self{e.agents, caller.Agent}}
	}
	return tidy{e.Text, e.Kind, "", Together(e.model)}
}

// self is the calling host's own program, in a fresh context.
type self struct {
	agents map[string]model.Model
	host   program.Host
}

var errNoSelf = failure.New("the caller is no agent program that can be run here", "name one in --model, such as cli/claude").Because(failure.ErrUnavailable)

// checkSelf returns why [Self] has no model for this host, or nil.
func checkSelf(host program.Host) error {
	if host.Program() == "" || program.Inside(host.Environ, host.Dir) {
		return errNoSelf
	}
	return host.Check()
}

func (s self) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	if err := checkSelf(s.host); err != nil {
		return model.Failed(len(prompts), failure.Of(err))
	}
	return Together(s.agents[s.host.Program()]).Ask(ctx, prompts)
}

// failing is a source with no model behind it.
type failing struct{ why *failure.Failure }

func (f failing) Ask(_ context.Context, prompts []model.Prompt) model.Round {
	return model.Failed(len(prompts), f.why)
}

// tidy makes a source's replies fit to show, and names the entry in its failures.
type tidy struct {
	entry, kind, hint string
	source            model.Source
}

func (t tidy) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	prompts = slices.Clone(prompts)
	for i := range prompts {
		prompts[i].Hint = t.hint
	}
	round := t.source.Ask(ctx, prompts)
	for i, o := range round.Outcomes {
		if o.Replied() {
			o.Reply = tidyReply(o.Reply, prompts[i])
			o.Failure = whyEmpty(o.Reply)
		}
		if f := o.Failure; f != nil {
			o.Failure = &failure.Failure{What: t.entry + ": " + f.What, Details: f.Details, Kind: f.Kind}
		}
		o.Source = t.kind
		round.Outcomes[i] = o
	}
	return round
}

func tidyReply(reply model.Reply, p model.Prompt) model.Reply {
	if reply.Input == 0 {
		reply.Input, reply.InputEstimated = p.Joined().Tokens(), true
	}
	if reply.Output == 0 {
		reply.Output, reply.Estimated = model.EstimateTokens(reply.Text), true
	}
	reply.Model = text.Clip(reply.Model, 200)
	reply.Text, _ = received.WithoutThinking(reply.Text, p.Text())
	return reply
}

// whyEmpty returns the failure of a reply that has no text. Its tokens were spent all the same.
func whyEmpty(reply model.Reply) *failure.Failure {
	switch {
	case reply.Text != "":
		return nil
	case reply.Cut != "":
		return failure.New("the model stopped before it answered", "try again, or use another model; %s", reply.Cut)
	case reply.Truncated:
		return failure.New("the model used up max_tokens before it answered", "raise max_tokens or --reasoning-tokens").Because(errRanOut)
	default:
		return failure.New("the model's reply was empty", "try again, raise max_tokens, or use another model")
	}
}
