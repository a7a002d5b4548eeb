package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/source/received"
	"github.com/toby/mirror-mcp/internal/text"
)

// A statusError is an error that an API reported. It wraps the failure to show.
type statusError struct {
	*failure.Failure
	status     int
	message    string
	param      string
	exhausted  bool // A quota, which waiting does not fix.
	retryAfter time.Duration
	// shouldRetry is the x-should-retry header.
	shouldRetry string
	// foreign is set if something other than the API answered.
	foreign bool
}

func (e *statusError) Unwrap() error { return e.Failure }

// passing reports whether the same request may succeed shortly.
func (e *statusError) passing() bool {
	if e.shouldRetry == "true" || e.shouldRetry == "false" {
		return e.shouldRetry == "true"
	}
	return !e.exhausted && !e.tooLong() && !e.overRateLimit() &&
		(slices.Contains([]int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}, e.status) || e.status >= 500)
}

func (e *statusError) says(signs ...string) bool {
	message := strings.ToLower(e.message + " " + e.param)
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(message, sign) })
}

// tooLong has the words of OpenAI and Ollama, llama.cpp, Anthropic and Gemini.
func (e *statusError) tooLong() bool {
	return e.says("context length", "context window", "context size", "context limit", "prompt is too long", "input token count")
}

// ranOut is how OpenAI says that a budget went on thinking.
func (e *statusError) ranOut() bool { return e.says("could not finish the message") }

// wantsLess reports whether a smaller budget may be taken. Servers word that in too many ways to list.
func (e *statusError) wantsLess() bool {
	aboutTheRequest := slices.Contains([]int{http.StatusBadRequest, http.StatusPaymentRequired, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, e.status)
	return e.tooLong() || e.overRateLimit() || aboutTheRequest && e.says("tokens", "token limit", "num_predict") && !e.ranOut()
}

// isVague reports whether the status blames the request without saying which part.
func (e *statusError) isVague() bool {
	return e.status == http.StatusBadRequest || e.status == http.StatusUnprocessableEntity
}

// overRateLimit reports whether one request asks for more tokens than the account may use in a minute.
func (e *statusError) overRateLimit() bool { return e.says("request too large") }

// errorBody is the union of the APIs' error objects.
type errorBody struct {
	Message string `json:"message"`
	Param   string `json:"param"`
	Code    any    `json:"code"`
	Details []struct {
		RetryDelay string `json:"retryDelay"`
	} `json:"details"`
	// OpenRouter gives here what its provider said, or why moderation stepped in.
	Metadata struct {
		Raw     json.RawMessage `json:"raw"`
		Reasons []string        `json:"reasons"`
	} `json:"metadata"`
}

// said returns the message, with what a gateway has wrapped in it.
func (b errorBody) said() string {
	raw := string(b.Metadata.Raw)
	_ = json.Unmarshal(b.Metadata.Raw, &raw) // It is most often JSON in a string.
	return strings.TrimSpace(b.Message + " " + raw + " " + strings.Join(b.Metadata.Reasons, ", "))
}

// errorIn returns the error that a response reports, or nil. Some gateways
// report one with status 200.
func (a *api) errorIn(r request, status int, header http.Header, body []byte) *statusError {
	var outer struct {
		Error   json.RawMessage `json:"error"`
		Message string          `json:"message"`
	}
	// Gemini's Chat Completions wraps its error in a list.
	_ = json.Unmarshal(bytes.Trim(body, "[] \r\n"), &outer) // What does not fit is quoted whole below.
	if status/100 == 2 && slices.Contains([]string{"", "null", "false", `""`, "{}"}, string(outer.Error)) {
		return nil
	}
	var inner errorBody
	if json.Unmarshal(outer.Error, &inner.Message) != nil {
		_ = json.Unmarshal(outer.Error, &inner)
	}
	if code, ok := inner.Code.(float64); ok && status/100 == 2 && code >= 400 && code < 600 {
		status = int(code)
	}
	e := &statusError{
		status:      status,
		message:     cmp.Or(inner.said(), outer.Message, received.Excerpt(body)),
		param:       inner.Param,
		exhausted:   status == http.StatusPaymentRequired || exhaustedSigns().Match(outer.Error),
		retryAfter:  cmp.Or(parseRetryAfter(header.Get("Retry-After-Ms"))/1000, parseRetryAfter(header.Get("Retry-After"))),
		shouldRetry: header.Get("X-Should-Retry"),
	}
	for _, detail := range inner.Details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			e.retryAfter = delay
		}
	}
	what, fix := a.explain(e, r, inner.Metadata.Reasons != nil)
	e.Failure = failure.New(fmt.Sprintf("%s (HTTP %d)", what, status), "%s; it said: %s", fix, e.message)
	return e
}

// exhaustedSigns are OpenAI's, Anthropic's and Gemini's.
var exhaustedSigns = text.Pattern(`insufficient_quota|credit balance is too low|spend[ _]limit|API usage limits|PerDay`)

func (a *api) explain(e *statusError, r request, moderated bool) (what, fix string) {
	switch {
	case e.exhausted:
		return "the quota is used up", "check the account's plan, billing and spend limit"
	case moderated, e.status/100 == 4 && e.says("moderation", "content management policy"):
		return "moderation refused the text", "reword the question, or use another model"
	case e.status == http.StatusUnauthorized, e.says("api key"):
		return "the key was refused", "check " + a.keyNames()
	case e.status == http.StatusForbidden:
		return "access was denied", "check what " + a.keyNames() + " is allowed, and from where"
	case e.status == http.StatusNotFound:
		return "unknown model or address", fmt.Sprintf("check that %s offers the model %q", a.where(r), a.model)
	case e.status == http.StatusTooManyRequests:
		return "too many requests", fmt.Sprintf("wait %s, or lower --concurrency", max(e.retryAfter.Round(time.Second), time.Second))
	case e.tooLong():
		return "the prompt is too long for the model", "pass less context, or give the model a larger window (for Ollama, OLLAMA_CONTEXT_LENGTH on its server)"
	case e.ranOut():
		return "the model used up max_tokens before it answered", "raise max_tokens or --reasoning-tokens"
	case e.status >= 500, e.status/100 == 2:
		return "the provider failed", "try again later"
	default:
		return "the request was rejected", "check the model's name, the address and max_tokens"
	}
}

func parseRetryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if when, err := http.ParseTime(value); err == nil {
		return time.Until(when)
	}
	return 0
}
