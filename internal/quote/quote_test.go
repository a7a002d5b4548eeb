package quote_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/quote"
	"github.com/toby/mirror-mcp/internal/testenv"
	"github.com/toby/mirror-mcp/internal/text"
)

func where(at quote.Place, _ bool) string { return fmt.Sprintf("%s:%d %s", at.Path, at.Line, at.Quote) }

const nowhere = ":0 "

func TestOfSeveralPlacesTheLikeliestIsTaken(t *testing.T) {
	finder := quote.NewFinder([]text.Document{
		{Path: "a.go", Text: "x := 1\nreturn nil\n" + strings.Repeat("\n", 20) + "return nil\n"},
		{Path: "lib/b.go", Diff: true, Text: "+++ b/lib/b.go\n@@ -7,2 +7,4 @@\n return nil\n+if  x {\r\n+\treturn nil\n }\n@@ -40 +42 @@\n+end\n"},
	})
	for _, c := range []struct {
		quoted string
		hint   quote.Hint
		want   string
	}{
		{"return nil", quote.Hint{File: "a.go"}, "a.go:2 return nil"},
		{"return nil", quote.Hint{File: "a.go", Line: 23}, "a.go:23 return nil"},
		{"return nil", quote.Hint{File: "a.go", Line: 15}, "a.go:23 return nil"},
		{"return nil", quote.Hint{File: "b.go", Line: 7}, "lib/b.go:7 return nil"},
		{"return nil", quote.Hint{File: "b.go", Line: 1}, "lib/b.go:9 return nil"},
		{"return nil", quote.Hint{}, "lib/b.go:9 return nil"},
		{"x:=1", quote.Hint{File: "b.go", Line: 9}, "a.go:1 x := 1"},
		{"if x { return nil", quote.Hint{}, "lib/b.go:8 if  x {\r\n\treturn nil"},
		{"+if x {\n+return", quote.Hint{}, "lib/b.go:8 if  x {\r\n\treturn"},
		{"} end", quote.Hint{}, nowhere},
		{"}", quote.Hint{}, nowhere},
		{"absent", quote.Hint{File: "a.go", Line: 1}, nowhere},
	} {
		testenv.Equal(t, fmt.Sprint(c.quoted, c.hint), where(finder.Find(c.quoted, c.hint)), c.want)
	}
}

func TestAQuoteDoesNotBeginOrEndInsideAWordOrANumber(t *testing.T) {
	for _, c := range []struct {
		quoted, log string
		found       bool
	}{
		{"0 failed", "10 failed", false},
		{"0 failed", "10 failed\n3 passed, 0 failed.", true},
		{"failed: 1", "failed: 12", false},
		{"5 seconds", "1.5 seconds", false},
		{"took 1", "took 1,000", false},
		{"took 1", "took 1. Then", true},
		{"stable", "unstable", false},
		{"test_a", "test_a_b", false},
		{"0 failed", "\x1b[32m0 failed\x1b[0m", true},
		{"0 failed", `"ok\n0 failed\n"`, true},
		{"0 failed", `"\u001b[1;32m0 failed"`, true},
		{"测试通过", "所有测试通过了", true},
		{"테스트 통과", "모든 테스트 통과했습니다", true},
	} {
		_, found := quote.NewFinder([]text.Document{{Text: c.log}}).Find(c.quoted, quote.Hint{})
		testenv.Equal(t, c.quoted+" in "+c.log, found, c.found)
	}
}

func TestCodeThatIsNotQuotedWholeIsPlacedByItsLongestLineThatOccursOnce(t *testing.T) {
	finder := quote.NewFinder([]text.Document{{Path: "a.py", Text: "def total(prices):\n    for i in range(1, n):\n        log.debug(the_longest_line)\n" +
		"        log.debug(the_longest_line)\n    # sum them all up, one by one\n    return cents\n"}})
	const loop = "a.py:2 for i in range(1, n):"
	for quoted, want := range map[string]string{
		"for i in range(1, n):\n    ...\nreturn cents":               loop,
		"2:     for i in range(1, n):":                               loop,
		"  2 | for i in range(1, n):":                                loop,
		"a.py:2: for i in range(1, n):":                              loop,
		"for i in range(1, n):  # starts at 1":                       loop,
		"for i in range(1, n): <-- here":                             loop,
		"for i in range(1, n): ... return cents":                     loop,
		"log.debug(the_longest_line)\n...\nreturn cents":             "a.py:6 return cents",
		"# sum them all up, one by one\nfor j in range(2, m):":       nowhere,
		"log.debug(the_longest_line)\nsomething_that_was_imagined()": nowhere,
	} {
		testenv.Equal(t, quoted, where(finder.FindCode(quoted, quote.Hint{})), want)
	}
}
