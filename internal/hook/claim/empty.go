package claim

import (
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/text"
)

var (
	// noTest is a line by which a runner says that it found no test to run, or skipped them all.
	noTest = text.Pattern(`\[no tests to run\]$|^testing: warning: no tests to run|^DONE 0 tests|` + // Go
		`^(?:=+ )?(?:no tests ran|(?:\d+ (?:deselected|skipped|warnings?),? )+)\s*in [\d.]+s|^Ran 0 tests|` + // Python
		`^No test(?:s| files) found|^Tests:?\s+\d+ skipped(?:, \d+ total| \(\d+\))$|^0 passing\b|^(?:#|ℹ) tests 0$|` + // JavaScript
		`^test result: ok\. 0 passed; 0 failed|^\[INFO\] (?:No tests to run|Tests are skipped)\.`) // Rust, Java
	// someTest is any other line that may tell of one that ran.
	someTest = text.Pattern(`(?i)pass|fail|\bok\b|succe|[✓✔✅]|\b[1-9]\d* (?:tests?|examples?|specs?)\b|tests run`)
	// regardless is what runners print in either case.
	regardless = text.Pattern(`^(?:PASS|OK|\[INFO\] BUILD SUCCESS|(?:#|ℹ) \w+ 0|> .*)$|\[no test files\]$|--passWithNoTests`)
	lineCount  = text.Pattern(`^(?:head|tail) -(?:n ?)?(\d+)$`)
)

// ranNoTest reports whether a step started the tests, and surely ran none.
func ranNoTest(s transcript.Step) (none bool) {
	if !s.Exited || s.Status != 0 || len(s.Output) > maxEnding || !showsOneRun(s) {
		return false
	}
	for line := range strings.Lines(ending(s.Output)) {
		if line = strings.TrimSpace(line); noTest().MatchString(line) {
			none = true
		} else if someTest().MatchString(line) && !regardless().MatchString(line) {
			return false
		}
	}
	return none
}

// showsOneRun reports whether a step's output is all that one run of the tests printed. A filter could hide those that ran.
func showsOneRun(s transcript.Step) bool {
	runs := 0
	for i, cmd := range s.Commands {
		switch runner := runnerOf(cmd); {
		case runner.is == tests && cmd.Into == nil:
			runs++
		case runner.could(tests):
			return false
		case i > 0 && strings.Trim(s.Commands[i-1].Then, "&") == "|" && cmd.Words[0] != "tee":
			match := lineCount().FindStringSubmatch(strings.Join(cmd.Words, " "))
			if match == nil {
				return false
			}
			if kept, _ := strconv.Atoi(match[1]); strings.Count(s.Output, "\n")+2 >= kept { // Hosts trim blank lines.
				return false
			}
		}
	}
	return runs == 1
}
