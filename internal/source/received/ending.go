// Package received reads what any kind of source sent: why it ended, and which part of it is thinking.
package received

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/text"
)

// Hosts and gateways pass on their providers' own words for why a reply ended.
var (
	goodEndings    = []string{"", "stop", "endturn", "stopsequence", "eos", "eostoken", "end", "complete", "completed"}
	limitEndings   = []string{"length", "maxtokens", "maxoutputtokens", "continuation"}
	failedEndings  = []string{"error", "failed", "networkerror", "cancelled", "canceled", "aborted"}
	refusedEndings = []string{
		"refusal", "contentfilter", "sensitive", "safety", "recitation", "language", "blocklist", "prohibitedcontent", "spii", "modelarmor",
	}
)

// Ended returns the reply as the reason for its end makes it. Only a known good
// ending is whole. A source that gives no reason at all is taken at its word.
func Ended(r model.Reply, reason string) (model.Reply, error) {
	switch word := strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(reason)); {
	case slices.Contains(goodEndings, word):
	case slices.Contains(limitEndings, word):
		r.Truncated = true
	case slices.Contains(refusedEndings, word):
		return r, Refused(reason)
	case slices.Contains(failedEndings, word):
		return r, failure.New("the model failed in mid-reply", "try again later; it ended with %q, after: %s", reason, text.OneLine(r.Text, 300))
	default:
		r.Truncated, r.Cut = true, "it ended with "+text.OneLine(reason, 100)
	}
	return r, nil
}

// Refused is the failure of a model that would not answer.
func Refused(reason string) *failure.Failure {
	return failure.New("the model refused", "reword the question, or use another model; it gave as the reason: %s", reason)
}

// ErrOversized is the failure of a source that sends more than [model.MaxMessageBytes].
var ErrOversized = failure.New("the reply is over the limit of 32 MiB", "check that the source is a model that ends its replies")

// Excerpt quotes what a source sent, in a failure's details. They are clipped later, once the secrets are out.
func Excerpt(output []byte) string {
	return cmp.Or(string(bytes.TrimSpace(bytes.ToValidUTF8(output, nil))), "nothing")
}
