package report_test

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/testenv"
	"github.com/toby/mirror-mcp/internal/text"
)

func TestMarkdownSaysWhatTheTextDoes(t *testing.T) {
	r := secondReview()
	r.Metadata.Incomplete, r.Metadata.Warnings = true, []string{"1 of 3 calls failed"}
	r.Findings[0].Detail = "With n = 2, `add_tax(n)` runs twice (see #12, @someone).\n```py\nif n:\n    add_tax(n)\n```\nDrop one."
	testenv.Golden(t, "testdata/review.md", []byte(report.Markdown(r)))
}

var runs = regexp.MustCompile("`+|[^`]+")

// outsideCode returns what is in no block and no span of code, by CommonMark's rules.
func outsideCode(markdown string) (rest string) {
	var fence text.Fence
	for line := range strings.Lines(markdown) {
		if fence.Next(line) || fence != "" {
			continue
		}
		open := ""
		for _, run := range runs.FindAllString(line, -1) {
			switch {
			case open == "" && run[0] == '`':
				open = run
			case open == "":
				rest += run
			case open == run:
				open = ""
			}
		}
		rest += open
	}
	return rest + string(fence)
}

func TestATextStaysTextInMarkdown(t *testing.T) {
	parts := []string{
		"<img src=x>", "<!--", "![a](b)", "[a]: b", "https://example.com", "www.example.com", "@someone", "a@example.com", "#12", "GH-12", "9eacd85", "&commat;a",
		":smile:", "$x$", "**a**", "| a |", "# a", "`", "``", "```", "~~~", "`a`", `\`, "---", "\n", "\n", " ", " ", ".", "a", "\r", "\u202e", "\u00a0",
	}
	acts := regexp.MustCompile("(?m)[<>\\[\\]@&$*|~\\\\`\r\u202e]|://|www\\.|#\\d|\\bGH-\\d|\\b9eacd85\\b|:smile:|^# |^ *-[- ]*$")
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		s := ""
		for range 1 + random.IntN(8) {
			s += parts[random.IntN(len(parts))]
		}
		s += "\nend"
		for _, markdown := range []string{report.Markdown(hostile(s)), report.FailedMarkdown(errors.New(s))} {
			if found := acts.FindString(outsideCode(markdown)); found != "" {
				t.Fatalf("%q acts, from %q, in:\n%s", found, s, markdown)
			}
		}
	}
}
