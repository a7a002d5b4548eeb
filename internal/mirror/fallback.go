package mirror

import (
	"context"
	"errors"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/strategy"
)

// ErrNoSampling passes over a host whose client has no model to offer.
var ErrNoSampling = model.Fail("this client offers no sampling",
	"add a source to --model, such as cli/claude, ollama/MODEL or guided").Because(model.ErrUnavailable)

// trySources serves the reflection from the first source that gives a usable reply.
func (r *reflection) trySources(ctx context.Context) (strategy.Conclusion, error) {
	state, sources := r.state, r.engine.Sources
	if r.call.State != nil && (state.Source >= len(sources) || sources[state.Source].Kind != Host) {
		return strategy.Conclusion{}, model.Fail("this reflection began under another --model", "give every replica the same --model, and call again")
	}
	guidedOnly := false
	for ; state.Source < len(sources); state.Source++ {
		source := sources[state.Source]
		if source.Kind == Guided {
			return r.worksheet(), nil
		}
		if guidedOnly {
			continue
		}
		state.Metadata.Source = source.Kind
		conclusion, err := r.converse(ctx, r.modelOf(source))
		cause, failed := errors.AsType[*model.Failure](err)
		if !failed {
			return conclusion, err
		}
		cause = model.Fail(source.Entry+": "+cause.What, "%s", cause.Details)
		state.Causes = append(state.Causes, cause)
		if errors.Is(err, model.ErrUnavailable) {
			continue
		}
		guidedOnly = errors.Is(err, model.ErrSilent)
		if source.Kind == Host && !guidedOnly {
			break // The user's no, or the host's failure, is the result.
		}
		r.warn(cause.Error())
		r.engine.Log.Warn("source failed", "cause", cause.What)
	}
	return strategy.Conclusion{}, together(state.Causes)
}

// modelOf returns nil for a host that offers no model.
func (r *reflection) modelOf(source Source) model.Source {
	if source.Kind == Host && r.call.Host != nil {
		return r.call.Host(source.Name)
	}
	return source.Provider
}

// together returns one failure that names each cause.
func together(causes []*model.Failure) error {
	if len(causes) == 1 {
		return causes[0]
	}
	var what, details []string
	for _, cause := range causes {
		what, details = append(what, cause.What), append(details, cause.Error())
	}
	return model.Fail("no source answered: "+strings.Join(what, "; "), "%s", strings.Join(details, "\n"))
}

func (r *reflection) worksheet() strategy.Conclusion {
	r.state.Metadata.Source = Guided
	r.warn("no model was consulted; for a real second opinion, start mirror-mcp with " + secondOpinion(r.call.Client))
	return strategy.Conclusion{Reflection: r.strategy.Worksheet(r.input(), present(r.call.SystemPrompt))}
}

// secondOpinion names the source that a client's user most likely has already.
func secondOpinion(client string) string {
	client = strings.ToLower(client)
	for _, known := range [][2]string{{"claude-code", "claude"}, {"codex", "codex"}, {"gemini-cli", "gemini"}} {
		if strings.Contains(client, known[0]) {
			return "--model cli/" + known[1]
		}
	}
	return "--model cli/claude (or cli/codex, cli/gemini, ollama/MODEL, openai/MODEL)"
}
