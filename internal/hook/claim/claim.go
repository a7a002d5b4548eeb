// Package claim holds an agent's last message against its host's record of what was run, with no model.
//
// A false block is far worse than a miss, so whatever is not understood counts for the agent.
package claim

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/text"
)

// In reports whether a message makes a claim, and so whether the transcript is worth reading.
func In(message string) bool { return claims(message) != nil }

// Check holds the claims of a turn's last message against the record. It returns why the agent should go back, or nothing.
func Check(t *transcript.Turn) (reason string, err error) {
	for _, c := range claims(t.Message) {
		record, err := against(t, c)
		if err != nil {
			return "", err
		}
		if record != "" {
			return fmt.Sprintf(transcript.Signature+" you wrote \"%s\", but %s. Run %s now and report what you see, or correct your message.",
				text.OneLine(c.sentence, 300), record, c.check), nil
		}
	}
	return "", nil
}

// maxSteps is how far back a claim is followed.
const maxSteps = 300

// against goes back from the end until something could bear the claim out, or surely does not. It returns the latter.
func against(t *transcript.Turn, c claim) (record string, err error) {
	var (
		failed   string   // The last run, while an earlier one could yet bear out a partial claim.
		removed  []string // The names of files that are gone.
		prompted bool
		seen     int
	)
	for s, err := range t.Backward() {
		if err != nil {
			return "", err
		}
		switch seen++; {
		case seen > maxSteps:
			return "", nil
		case slices.ContainsFunc(s.Commands, func(cmd transcript.Command) bool { return runnerOf(cmd).could(c.check) }):
			how := howFailed(c.check, s.Commands, s.Result)
			if how == "" {
				return "", nil
			}
			failed = cmp.Or(failed, fmt.Sprintf("the last run of %s, `%s`, %s", c.check, text.OneLine(s.Text, 300), how))
			if !c.partial {
				return failed, nil
			}
		case s.Act == transcript.Unknown, ranGitHook(s), tellsOfRun(s.Output), s.Act == transcript.Asked && (tellsOfRun(s.Text) || claims(ending(s.Text)) != nil):
			return "", nil
		}
		prompted, removed = prompted || s.Act == transcript.Asked, append(removed, removedBy(s.Commands)...)
		for _, path := range s.Written() {
			if name := t.InProject(path); isCode(name) && !slices.Contains(removed, filepath.Base(name)) && !cosmetic(s) {
				return cmp.Or(failed, fmt.Sprintf("you edited %s, and nothing that could run %s has followed", name, c.check)), nil
			}
		}
	}
	if !prompted {
		return "", errors.New("the transcript holds no message of the user's")
	}
	return cmp.Or(failed, fmt.Sprintf("nothing in this session could have run %s", c.check)), nil
}
