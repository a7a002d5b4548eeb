package api

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/toby/mirror-mcp/internal/model"
)

// A quirk is something that a model needs changed in a request. Quirks are
// learned from its replies, since lists of model names go stale.
type quirk uint32

const (
	noTemperature quirk = 1 << iota
	noStop
	noSystem
	completionTokens // It wants max_completion_tokens for max_tokens.
	ranOutThinking   // It has spent a whole budget on thinking.
	thinksAtLength   // It has not, but only since it had the room.
	responsesOnly    // OpenAI serves it by the Responses API alone.
	versionedPath    // Its address lacks the /v1 that its server wants.
	noCacheMarks
)

func (q quirk) has(other quirk) bool { return q&other != 0 }

// quirkBehind returns a quirk, not yet allowed for, that would explain a rejection.
func (a *api) quirkBehind(e *statusError, r request) quirk {
	rejected := e.status == http.StatusBadRequest || e.status == http.StatusUnprocessableEntity
	var suspects quirk
	suspect := func(q quirk, shown bool) {
		if shown && !r.quirks.has(q) && (!q.has(responsesOnly|versionedPath) || a.where(r) != a.where(request{model: r.model, quirks: r.quirks | q})) {
			suspects |= q
		}
	}
	suspect(responsesOnly, e.status/100 == 4 && e.says("/responses", "responses api", "not a chat model", "chatcompletion operation does not work"))
	if rejected {
		suspect(ranOutThinking, e.ranOut() && a.ReasoningTokens > 0 && r.maxTokens <= r.Budget())
		suspect(completionTokens, !e.tooLong() && e.statedLimit() == 0 && e.says("max_completion_tokens") || e.param == "max_tokens" && e.says("unsupported"))
		suspect(noTemperature, e.says("temperature"))
		suspect(noStop, e.says("stop") && len(r.Stop) > 0)
		suspect(noSystem, e.says("system", "developer instruction") && r.System != "")
		suspect(noCacheMarks, suspects == 0 && r.Cache && !e.wantsLess() && !e.ranOut())
	}
	// Gateways answer a wrong path in many ways.
	suspect(versionedPath, suspects == 0 && (e.foreign || e.status/100 == 4 && !rejected && !e.passing() && !e.exhausted && !e.wantsLess()))
	return suspects
}

// prepare fits a prompt to the model, and says what it changed.
func (a *api) prepare(p model.Prompt, quirks quirk, ceiling int) (request, []string) {
	maxTokens := a.tokens(p, quirks, ceiling)
	var warnings []string
	warn := func(format string, args ...any) {
		warnings = append(warnings, a.model+" "+fmt.Sprintf(format, args...))
	}
	if quirks.has(noTemperature) {
		warn("rejects temperature, so none was sent")
	} else if p.Temperature > a.maxTemperature {
		p.Temperature = a.maxTemperature
		warn("takes a temperature of at most %g, so that was sent", p.Temperature)
	}
	if quirks.has(noStop|responsesOnly) && len(p.Stop) > 0 {
		p.Stop = nil
		warn("rejects stop sequences, so none were sent")
	}
	if quirks.has(noSystem) {
		p.System, p.Shared = "", slices.Concat(model.Text{p.System, "\n\n"}, p.Shared)
		warn("rejects a system prompt, so it was put before the question")
	}
	if quirks.has(completionTokens) && !quirks.has(responsesOnly) {
		warn("rejects max_tokens, so it was sent as max_completion_tokens")
	}
	if added := maxTokens - p.Budget(); added > 0 && quirks.has(ranOutThinking) {
		warn("spends max_tokens on thinking, so %d were added (--reasoning-tokens)", added)
	}
	p.Cache = p.Cache && !quirks.has(noCacheMarks)
	return request{Prompt: p, model: a.model, maxTokens: maxTokens, quirks: quirks}, warnings
}
