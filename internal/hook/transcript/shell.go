package transcript

import (
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A Command is one of those in a line of shell.
type Command struct {
	// Words start with the program's bare name, past whatever only launches it.
	Words []string
	// Into lists the files that its output is sent to.
	Into []string
	// Then is the operator after it.
	Then string
}

var (
	shellToken = text.Pattern(`#.*|\d*[<>]&[\d-]+|(?:\d*|&)>>?|<+-?|&&|\|[|&]?|[;&\n]|(?:'[^']*'|"(?:[^"\\]|\\[\s\S])*"|\\.|[^\s;&|<>()'"\\])+|['"]`)
	heredoc    = text.Pattern(`(?:^|[^<])<<-?\s*['"]?(\w+)`)
	// substitution finds a command inside another's words.
	substitution = text.Pattern("(?:\\$\\(|`)\\s*([\\w./-]*)")
	assignment   = text.Pattern(`^\w+=`)
	launcher     = text.Pattern(`^(?:env|time|sudo|nice|command|rtk|timeout \S+|(?:npx|bunx)(?: -\S+)*|(?:pnpm|npm|yarn|bundle) exec(?: --)?|` +
		`mise (?:exec|x) --|(?:uv|poetry|pipenv|pdm) run(?: -\S+)*|uvx|python[\d.]* -m)(?: |$)`)
)

var quotes = strings.NewReplacer(`'`, "", `"`, "")

// Split reads a line of shell as far as is needed to say what it runs. One that it cannot follow is a
// program that we do not know, as are the keywords of loops and conditions.
func Split(line string) (commands []Command) {
	line = withoutHeredocs(strings.ReplaceAll(line, "\\\n", " "))
	var c Command
	redirect := ""
	for _, token := range append(shellToken().FindAllString(line, -1), ";") {
		switch {
		case token == `'`, token == `"`, runsMore(token), token == "<" && strings.Contains(line, "<("):
			return []Command{{Words: []string{"sh"}}}
		case token[0] == '#', strings.Contains(token, ">&") && !strings.ContainsAny(token, `'"`):
		case strings.Trim(token, ";&|\n") == "":
			if c.Words = launched(c.Words); len(c.Words) > 0 {
				c.Then = token
				commands = append(commands, c)
			}
			c = Command{}
		case strings.Trim(token, "<>&-0123456789") == "" && strings.ContainsAny(token, "<>"):
			redirect = token
		case strings.Contains(redirect, ">"):
			c.Into, redirect = append(c.Into, quotes.Replace(token)), ""
		case redirect != "":
			redirect = ""
		default:
			c.Words = append(c.Words, quotes.Replace(token))
		}
	}
	return commands
}

// runsMore reports whether a word holds a command, other than the usual ways to get a text.
func runsMore(word string) bool {
	return word[0] != '\'' && word[0] != '#' && (strings.HasSuffix(word, "$") || slices.ContainsFunc(substitution().FindAllStringSubmatch(word, -1), func(match []string) bool {
		return !slices.Contains([]string{"cat", "git", "pwd", "date"}, match[1])
	}))
}

func withoutHeredocs(script string) string {
	var kept strings.Builder
	end := ""
	for line := range strings.Lines(script) {
		if end == "" {
			kept.WriteString(line)
			if match := heredoc().FindStringSubmatch(line); match != nil {
				end = match[1]
			}
		} else if strings.TrimSpace(line) == end {
			end = ""
		}
	}
	if end != "" { // It was none.
		return script
	}
	return kept.String()
}

// launched returns the words from the program on.
func launched(words []string) []string {
	for len(words) > 0 {
		if assignment().MatchString(words[0]) {
			words = words[1:]
			continue
		}
		words[0] = strings.TrimSuffix(words[0][strings.LastIndexAny(words[0], `/\`)+1:], ".exe")
		prefix := launcher().FindString(strings.Join(words[:min(len(words), 8)], " "))
		if prefix == "" {
			break
		}
		words = words[min(len(strings.Fields(prefix)), len(words)):]
	}
	return words
}
