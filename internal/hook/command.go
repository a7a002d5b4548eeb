package hook

import (
	"strings"

	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// reviewCommand returns one that reviews a change by hand. Its snapshot is ours alone, so that takes all since its commit.
func (t *turn) reviewCommand(c change, files []string) string {
	words := []string{"review"}
	if t.Environ.Get("MIRROR_MODEL") == "" {
		words = append(words, "--model", "cli/"+t.event.Host.Program)
	}
	switch s := c.Snapshot; {
	case s == nil:
		return command(append(append(words, "--"), c.Files...)...)
	case !s.AtHead:
		words = append(words, "--diff", short(s.From)+".."+short(s.To))
	case c.Head != "":
		words = append(words, "--diff", short(c.Head))
	}
	const most = 8
	for _, file := range files {
		if len(files) <= most {
			words = append(words, "--only="+file)
		}
	}
	return command(words...)
}

func short(commit string) string { return commit[:min(len(commit), 12)] }

// findingsCommand returns one of the findings commands, for the history that the hook uses.
func (t *turn) findingsCommand(verb, id string) string {
	words := []string{"findings", verb}
	if t.History.Dir != "" {
		words = append(words, "--history", t.History.Dir)
	}
	if t.Workspace.Root != "" {
		words = append(words, "--root", repo.Resolve(t.Workspace.Root))
	}
	return command(append(words, id)...)
}

var plainWord = text.Pattern(`^[\w@%+=:,./-]+$`)

// command returns a line that is safe to paste into a shell.
func command(words ...string) string {
	line := "mirror-mcp"
	for _, word := range words {
		if !plainWord().MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line += " " + word
	}
	return line
}
