// Package claim holds an agent's last message against its host's record of what was run, with no model.
//
// A false block is far worse than a miss, so whatever is not understood counts for the agent.
package claim

import (
	"cmp"
	"errors"
	"fmt"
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
		failed           string   // The last run, while an earlier one could yet bear out a partial claim.
		empty            string   // A later command that ran no test. That may be all that a project has, but it undoes no failure.
		removed          []string // The names of files that are gone.
		edited, prompted bool
		seen             int
	)
	for s, err := range t.Backward() {
		if err != nil {
			return "", err
		}
		switch seen++; {
		case seen > maxSteps:
			return "", nil
		case c.check == tests && ranNoTest(s):
			empty = s.Text
		case slices.ContainsFunc(s.Commands, func(cmd transcript.Command) bool { return runnerOf(cmd).could(c.check) }):
			how := howFailed(c.check, s.Commands, s.Result)
			if how == "" {
				return "", nil
			}
			last := "the last run of " + c.check.String()
			if empty != "" {
				last = fmt.Sprintf("`%s` ran no test, and the run before it", text.OneLine(empty, 300))
			}
			failed = cmp.Or(failed, fmt.Sprintf("%s, `%s`, %s", last, text.OneLine(s.Text, 300), how))
			if !c.partial {
				return failed, nil
			}
		case couldHideRun(s):
			return "", nil
		case c.vague && failed == "" && (s.Act == transcript.Asked && !edited || runsACheck(s)): // It may be about something else.
			return "", nil
		}
		prompted, removed = prompted || s.Act == transcript.Asked, append(removed, removedBy(s.Commands)...)
		if name := editedCode(t, s, removed); name != "" {
			if edited = true; failed != "" || !c.vague && empty == "" {
				return cmp.Or(failed, fmt.Sprintf("you edited %s, and nothing that could run %s has followed", name, c.check)), nil
			}
		}
	}
	switch {
	case !prompted:
		return "", errors.New("the transcript holds no message of the user's")
	case failed != "" || c.vague || empty != "":
		return failed, nil
	}
	return fmt.Sprintf("nothing in this session could have run %s", c.check), nil
}

func runsACheck(s transcript.Step) bool {
	return slices.ContainsFunc(s.Commands, func(cmd transcript.Command) bool { return runnerOf(cmd).is != 0 })
}

// couldHideRun reports whether a step that is no run of ours may stand for one.
func couldHideRun(s transcript.Step) bool {
	return s.Act == transcript.Unknown || ranGitHook(s) || tellsOfRun(s.Output) ||
		s.Act == transcript.Asked && (tellsOfRun(s.Text) || In(ending(s.Text)))
}
