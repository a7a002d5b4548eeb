package claim

import (
	"iter"
	"strings"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/text"
)

var (
	listItem    = text.Pattern(`^(?:[-*+•]|\d+[.)])\s+(?:\[[xX]\]\s+)?`)
	oneSentence = text.Pattern("(?:`[^`]*`|\"[^\"]*\"|“[^”]*”|.)+?(?:[.!?;][*_]*(?:\\s+|$)|$)")
)

// sentences yields those of a message's prose, and whether each stands where a report may.
func sentences(message string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		fenced, heading, leadIn := false, "", ""
		for line := range strings.Lines(message) {
			line = strings.TrimSpace(line)
			if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
				fenced, leadIn = !fenced, ""
				continue
			}
			if fenced || line == "" {
				continue
			}
			item := listItem().ReplaceAllString(line, "")
			reported := line[0] != '>' && !strings.HasPrefix(item, "[ ]") && !isPlan(heading) && !isPlan(leadIn)
			for _, sentence := range oneSentence().FindAllString(item, -1) {
				if !yield(strings.TrimSpace(sentence), reported) {
					return
				}
			}
			switch {
			case line[0] == '#':
				heading, leadIn = line, ""
			case strings.HasSuffix(strings.TrimRight(line, "*_"), ":"), item == line && strings.HasSuffix(line, "**"):
				leadIn = line[strings.LastIndex(line, ". ")+1:]
			case item == line && line[0] != '|':
				leadIn = ""
			}
		}
	}
}

func isPlan(title string) bool {
	title = strings.ToLower(title)
	return title != "" && (planned().MatchString(title) || hedge().MatchString(title))
}

var (
	code      = text.Pattern("`[^`]*`")
	quotation = text.Pattern(`"[^"]*"|“[^”]*”|‘[^’]*’|\B'[^']*'\B|~~.*~~`)
	ornament  = text.Pattern(`[*_#\p{So}\x{FE0F}]`)
	spellings = strings.NewReplacer("’", "'", "|", ",", "—", ",", "–", ",", " - ", ",", ";", ".",
		"type checking", "typecheck", "type-checking", "typecheck", "typechecking", "typecheck", "type checker", "typecheck", "type check", "typecheck", "type-check", "typecheck")
)

// plain returns a sentence in lower case, without its quotations and markup. A command stands as the name of its check.
func plain(sentence string) string {
	sentence = code().ReplaceAllStringFunc(sentence, func(span string) string {
		if commands := transcript.Split(strings.Trim(span, "`")); len(commands) == 1 {
			if name, ok := map[check]string{tests: "tests", build: "build", lint: "lint", types: "typecheck"}[runnerOf(commands[0]).is]; ok {
				return "the named " + name
			}
		}
		return "code"
	})
	sentence = ornament().ReplaceAllString(quotation().ReplaceAllString(strings.ToLower(sentence), "quotation"), "")
	return strings.Join(strings.Fields(spellings.Replace(sentence)), " ")
}
