package reply

import (
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// ScriptInstruction asks for what [ReadScript] reads.
const ScriptInstruction = "SCRIPT:\n```sh\n<the script>\n```"

var scriptLabel = text.Pattern(`^[\s*_#]*(?i:script)[*_]*:[\s*_]*$`)

// ReadScript returns what is in the fence after the last SCRIPT line. It is no [Marker], since
// "script:" is a line of many an answer. A script that is cut short, or copied from the material, is none.
func ReadScript(reply string, shown *Material) (script string, ok bool) {
	var fence text.Fence
	labelled, start, at := false, 0, 0
	for line := range strings.Lines(reply) {
		edge := fence.Next(line)
		switch at += len(line); {
		case edge && fence != "":
			start = at
		case edge && labelled:
			script, labelled = reply[start:at-len(line)], false
		case fence == "" && strings.TrimSpace(line) != "":
			labelled = scriptLabel().MatchString(line)
		}
	}
	body := strings.TrimSpace(script)
	copied := body == "<the script>" || strings.Contains(body, "\n") && shown.holds(body)
	return script, body != "" && fence == "" && !copied
}
