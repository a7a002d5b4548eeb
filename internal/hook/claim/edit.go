package claim

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/text"
)

// editedCode returns the name of a file of the project's code whose meaning a step changed, and that was not removed later.
func editedCode(t *transcript.Turn, s transcript.Step, removed []string) string {
	for _, path := range s.Written() {
		if name := t.InProject(path); isCode(name) && !slices.Contains(removed, filepath.Base(name)) && !cosmetic(s) {
			return name
		}
	}
	return ""
}

// isCode reports whether a file is surely one that checks depend on. Settings, data and scripts may not be.
func isCode(path string) bool {
	return lists(".go .py .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .rs .java .kt .scala .c .h .cc .cpp .hpp .cs .swift .rb .php .ex .exs .dart .zig", filepath.Ext(path))
}

// removedBy returns the last names of the files that a line of shell may have removed or put back.
func removedBy(commands []transcript.Command) (names []string) {
	for _, c := range commands {
		if lists("rm mv cp", c.Words[0]) || c.Words[0] == "git" && slices.Contains(c.Words, "rm") {
			for _, word := range c.Words[1:] {
				names = append(names, filepath.Base(word))
			}
		}
	}
	return names
}

var (
	comment = text.Pattern(`(?m)(?:^|\s)(?://|#\s|/\*).*|^\s*\*(?:[ /].*)?$`)
	layout  = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", ",", "", ";", "", "'", `"`)
)

// cosmetic reports whether an edit seems to change only comments and what a formatter would.
// Agents make these to please a linter, and rightly do not run the tests again.
func cosmetic(s transcript.Step) bool {
	bare := func(code string) string { return layout.Replace(comment().ReplaceAllString(code, "")) }
	return s.Before != "" && bare(s.Before) == bare(s.After)
}
