package transcript

import (
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// Signature opens all that the hook says to an agent. Hosts pass some of that on as a message of the user's.
const Signature = "mirror-mcp:"

// toAgent is how each message that sends an agent back begins. Our notes to the user begin otherwise, and users paste those.
var toAgent = text.Pattern(Signature + ` (?:a reviewer reports|you wrote|the (?:audit|review) of this turn found)`)

// IsOurs reports whether a message is one with which we sent the agent back.
func IsOurs(message string) bool { return toAgent().MatchString(message) }

// Requests returns the user's last n messages, the oldest first, each cut to a size that a model can be sent.
func (t *Turn) Requests(n int) (requests []string, err error) {
	for s, err := range t.Backward() {
		if len(requests) == n || err != nil && len(requests) > 0 { // What lies further back is only context.
			break
		}
		if err != nil {
			return nil, err
		}
		if request := t.request(s); request != "" {
			requests = append(requests, text.Clip(request, maxOutput))
		}
	}
	slices.Reverse(requests)
	return requests, nil
}

// sinceRequest returns the steps since the user's last message, the last first.
func (t *Turn) sinceRequest() (steps []Step, err error) {
	for s, err := range t.Backward() {
		if err != nil {
			return nil, err
		}
		if t.request(s) != "" {
			break
		}
		steps = append(steps, s)
	}
	return steps, nil
}

// request returns the user's own words in a step: not the host's, and not ours.
func (t *Turn) request(s Step) string {
	if s.Act != Asked {
		return ""
	}
	words := strings.TrimSpace(t.source.Format.injected().ReplaceAllString(s.Text, ""))
	if IsOurs(words) {
		return ""
	}
	return words
}

// elements returns a pattern for the XML elements whose names fit a pattern.
func elements(names string) string {
	return `<(?:` + names + `)(?: [^>]*)?>(?s:.*?)</(?:` + names + `)>`
}
