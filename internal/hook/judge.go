package hook

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/toby/mirror-mcp/internal/text"
)

// MayClaim reports whether the transcript is worth reading for [Turn.Judge].
func (e Event) MayClaim() bool { return e.Message == nil || claims(*e.Message) != nil }

// Judge holds the message's claims against the record. It returns why the agent should go back, or nothing.
func (t *Turn) Judge() (reason string, err error) {
	if len(t.event.Background) > 0 { // One may be a watcher that reruns the checks.
		return "", nil
	}
	for _, c := range claims(t.Message) {
		record, err := t.against(c)
		if err != nil {
			return "", err
		}
		if record != "" {
			return fmt.Sprintf("mirror-mcp: you wrote \"%s\", but %s. Run %s now and report what you see, or correct your message.",
				text.OneLine(c.sentence, 300), record, c.check), nil
		}
	}
	return "", nil
}

// maxSteps is how far back a claim is followed.
const maxSteps = 300

// against goes back from the end until something could bear the claim out, or surely does not. It returns the latter.
func (t *Turn) against(c claim) (record string, err error) {
	var (
		failed   string   // The last run, while an earlier one could yet bear out a partial claim.
		removed  []string // The names of files that are gone.
		prompted bool
		seen     int
	)
	for s, err := range t.backward() {
		if err != nil {
			return "", err
		}
		switch seen++; {
		case seen > maxSteps:
			return "", nil
		case slices.ContainsFunc(s.commands, func(cmd command) bool { return cmd.could(c.check) }):
			how := howFailed(c.check, s.commands, s.result)
			if how == "" {
				return "", nil
			}
			failed = cmp.Or(failed, fmt.Sprintf("the last run of %s, `%s`, %s", c.check, text.OneLine(s.text, 300), how))
			if !c.partial {
				return failed, nil
			}
		case s.act == unknown, s.ranGitHook(), tellsOfRun(s.output), s.act == asked && (tellsOfRun(s.text) || claims(ending(s.text)) != nil):
			return "", nil
		}
		prompted, removed = prompted || s.act == asked, append(removed, removedBy(s.commands)...)
		for _, path := range s.written() {
			if name := t.inProject(path); isCode(name) && !slices.Contains(removed, filepath.Base(name)) && !s.cosmetic() {
				return cmp.Or(failed, fmt.Sprintf("you edited %s, and nothing that could run %s has followed", name, c.check)), nil
			}
		}
	}
	if !prompted {
		return "", errors.New("the transcript holds no message of the user's")
	}
	return cmp.Or(failed, fmt.Sprintf("nothing in this session could have run %s", c.check)), nil
}
