package claim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/text"
)

// howFailed says how a line of shell shows that the check failed, if it surely does.
func howFailed(c check, commands []transcript.Command, r transcript.Result) string {
	runs := 0
	for _, cmd := range commands {
		if runner := runnerOf(cmd); runner.is == c {
			runs++
		} else if runner.could(c) && runner.is == 0 {
			return ""
		}
	}
	if runs == 0 || r.Refused {
		return ""
	}
	complaint := c.complaint(r.Output)
	if r.Exited && ownsStatus(c, commands) {
		if r.Status == 0 {
			return ""
		}
		if complaint == "" {
			return fmt.Sprintf("exited with status %d", r.Status)
		}
		return fmt.Sprintf("exited with status %d and printed \"%s\"", r.Status, text.OneLine(complaint, 300))
	}
	anothers := slices.ContainsFunc(commands, func(cmd transcript.Command) bool { // Scripts and tasks all complain alike.
		runner := runnerOf(cmd)
		return runner.is&^c != 0 && compiled(runner.failure).MatchString(complaint)
	})
	if complaint == "" || runs > 1 || anothers {
		return ""
	}
	return fmt.Sprintf("printed \"%s\"", text.OneLine(complaint, 300))
}

// ownsStatus reports whether a line's exit status can only be that of a run of the check.
// That of `go test | grep FAIL` is grep's, and that of `go vet && go test` is either's.
func ownsStatus(c check, commands []transcript.Command) (owns bool) {
	for i, cmd := range slices.Backward(commands) {
		switch last := i == len(commands)-1; {
		case !last && (cmd.Then == ";" || cmd.Then == "\n"):
			return owns
		case cmd.Then == "&", !last && cmd.Then != "&&":
			return false
		case runnerOf(cmd).is == c:
			owns = true
		case !lists(settingUp+" echo", cmd.Words[0]):
			return false
		}
	}
	return owns
}

var (
	passed = text.Pattern(`^\s*(?:\d+[→\t]\s*)?(?:ok  \t|PASS\b)|test result: ok|All checks passed|Success: no issues|\b0 issues|` +
		`\d (?:tests? )?pass(?:ed|ing)?\b|\.Passed\b|BUILD SUCCESS|lint-staged|lefthook|husky`)
	// passedSigns spare most lines that pattern.
	passedSigns = []string{"ok  \t", "PASS", ": ok", " pass", " issues", ".Passed", "BUILD ", "lint-staged", "lefthook", "husky"}
)

// tellsOfRun reports whether a text shows a run that was made elsewhere: in a log, by a git hook, or by the user.
func tellsOfRun(text string) bool {
	text = ending(text)
	for _, sign := range passedSigns {
		if !strings.Contains(text, sign) {
			continue
		}
		for line := range strings.Lines(text) {
			if strings.Contains(line, sign) && passed().MatchString(line) {
				return true
			}
		}
	}
	return false
}

// gitFirst matches output that is empty, or opens with git's own report of a commit or a push. Some hosts put a header before it.
var gitFirst = text.Pattern(`(?:^|Output:)\s*(?:\[[^\]\n]+ [\da-f]{7,}\] |To \S+\n|remote: |Everything up-to-date|$)`)

// ranGitHook reports whether something spoke before git did in a commit or a push. It may be a git hook, which could run anything.
func ranGitHook(s transcript.Step) bool {
	return slices.ContainsFunc(s.Commands, func(c transcript.Command) bool {
		return c.Words[0] == "git" && (slices.Contains(c.Words, "commit") || slices.Contains(c.Words, "push"))
	}) && !gitFirst().MatchString(s.Output)
}

// complaint returns the last line of output by which a runner of the check says that it failed.
// Any runner's will do, since a script or a task runs another.
func (c check) complaint(output string) string {
	var failures []string
	for _, r := range runners {
		if r.is == c && !slices.Contains(failures, r.failure) {
			failures = append(failures, r.failure)
		}
	}
	failure := compiled(strings.Join(failures, "|"))
	for _, line := range slices.Backward(strings.Split(ending(output), "\n")) {
		if line = strings.TrimSpace(line); failure.MatchString(line) {
			return line
		}
	}
	return ""
}

var colour = text.Pattern(`\x1b\[[\d;]*m`)

const maxEnding = 4000

// ending returns the last lines of an output, where a summary stands, without colours.
func ending(output string) string {
	if start := len(output) - maxEnding; start > 0 {
		_, output, _ = strings.Cut(output[start:], "\n")
	}
	if !strings.Contains(output, "\x1b") {
		return output
	}
	return colour().ReplaceAllString(output, "")
}
