package hook

import (
	"context"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
)

const (
	// maxSent is how often the agent is sent back for one prompt of the user's.
	maxSent = 2
	// maxRequests is how many of the user's messages make the purpose, since the last is often "yes, go ahead".
	maxRequests = 5
)

// A count is what has happened in a session since the user's last prompt, in whichever folder. Hosts' own guards reset too soon.
type count struct {
	// Prompt differs for each prompt event of the user's. It is empty if the hook is not given those.
	Prompt string
	// Prompts are the last of them, for when the transcript cannot be read.
	Prompts []string
	// Tallies are by transcript, since a sub-agent has one of its own.
	Tallies map[string]*tally
}

type tally struct {
	// Prompt is the count's, or else a digest of the user's messages.
	Prompt string
	// Sent is how often the agent was sent back. Challenged is set if one of those was for a false report.
	Sent       int
	Challenged bool
	// Ended is set once the turn has ended, even if it then went on.
	Ended bool
}

func (t *turn) count(ctx context.Context, change func(*count)) error {
	path, err := cacheFile(t.Environ, "count-"+t.event.sessionKey())
	if err != nil {
		return err
	}
	return update(ctx, path, change)
}

// tally returns that of the event's transcript, which starts again with each prompt of the user's.
func (t *turn) tally(c *count) *tally {
	prompt, key := c.Prompt, digest(t.event.Transcript)
	if prompt == "" {
		prompt = digest(t.requests()...)
	}
	if c.Tallies == nil {
		c.Tallies = map[string]*tally{}
	}
	if own := c.Tallies[key]; own == nil || own.Prompt != prompt {
		c.Tallies[key] = &tally{Prompt: prompt}
	}
	return c.Tallies[key]
}

// record returns the transcript, even if the next turn has begun in it.
func (t *turn) record() (*transcript.Turn, error) {
	if record, err := t.transcript(); err == nil {
		return record, nil
	}
	return transcript.Peek(t.event.source())
}

// requests returns the user's last messages, as far as the transcript can be read.
func (t *turn) requests() (requests []string) {
	if record, err := t.record(); err == nil {
		requests, _ = record.Requests(maxRequests)
	}
	return requests
}

// edited returns the files that the transcript shows were edited in this turn, as far as it can be read.
func (t *turn) edited() (files []string) {
	if record, err := t.record(); err == nil {
		files, _ = record.Edited()
	}
	return files
}
