package material

import (
	"bytes"
	"strings"

	"github.com/toby/mirror-mcp/internal/diff"
	"github.com/toby/mirror-mcp/internal/text"
)

// ErrNotADiff is the failure of a text that was to be a diff.
var ErrNotADiff = invalid("that is not a unified diff", "pass what git diff or diff -u prints, with its --- and +++ lines; other text goes in answer or context")

var (
	colouredDiff = text.Pattern(`(?m)^\x1b\[[\d;]*m(?:diff |--- )`)
	colour       = text.Pattern(`\x1b\[[\d;]*m`)
	errNoText    = refusal{"the diff has none of its text; name a revision in place of pasting it", true}
)

// readPasted adds a diff that was given as text.
func (r *reader) readPasted() error {
	pasted := r.Request.Diff
	if strings.Contains(pasted, "\x1b") && colouredDiff().MatchString(pasted) { // As color.ui=always writes it.
		pasted = colour().ReplaceAllString(pasted, "")
	}
	err := diff.Split(strings.NewReader(pasted), func(p diff.Patch) error {
		var refused error
		switch source := IsSource(p.Path); {
		case source && p.Binary:
			refused = errNoText
		case !source && bytes.Contains(p.Text, []byte{0}):
			refused = binaryFile
		}
		if p.Added {
			return r.addPatch(p, rankOfNew(p.Path), refused)
		}
		return r.addPatch(p, rankOfEdited(p.Path), refused)
	})
	if err == nil && len(r.Documents)+len(r.Skipped) == 0 {
		return ErrNotADiff
	}
	return err
}
