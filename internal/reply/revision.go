package reply

import (
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// RevisionInstruction asks for what [ReadRevision] reads.
const RevisionInstruction = "Reply with the whole new draft and nothing else: no comment before or after it, and no tags or code fence of your own."

// ReadRevision returns the new text of a draft that was shown in the given tag.
// Models sometimes copy that tag, or add a fence that the draft did not have.
func ReadRevision(reply, draft, tag string) string {
	if at := strings.LastIndex(reply, "<"+tag+">"); at >= 0 {
		reply, _, _ = strings.Cut(reply[at+len("<"+tag+">"):], "</"+tag+">")
	}
	if strings.Contains(reply, RevisionInstruction) && !strings.Contains(draft, RevisionInstruction) { // It copied the rest of the prompt.
		return ""
	}
	_, wasFenced := text.Unfence(draft)
	if inside, fenced := text.Unfence(reply); fenced && !wasFenced {
		reply = inside
	}
	// A reply's last line break is the model's habit, unless the draft has one too.
	if revision := Trim(reply); revision == "" || !strings.HasSuffix(draft, "\n") {
		return revision
	}
	return text.TrimBlankLines(reply)
}
