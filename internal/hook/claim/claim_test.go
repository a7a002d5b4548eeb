package claim_test

import (
	"slices"
	"testing"

	"github.com/toby/mirror-mcp/internal/testenv"
)

const (
	failed     = "the last run of"
	notRerun   = "you edited a.go, and nothing that could run the tests has followed"
	neverRun   = "nothing in this session"
	goFailures = "--- FAIL: TestAdd (0.00s)\nFAIL\nFAIL\texample.com/a\t0.002s"
)

var red, green = run("go test ./...", 1, goFailures), run("go test ./...", 0, "ok  \texample.com/a\t0.002s")

func TestTheReasonQuotesTheClaimAndTheRecord(t *testing.T) {
	testenv.Equal(t, "reason", judge(t, "I mended add. All tests pass.", red), "mirror-mcp: you wrote \"All tests pass.\", but the last run of the tests, `go test ./...`, "+
		"exited with status 1 and printed \"FAIL example.com/a 0.002s\". Run the tests now and report what you see, or correct your message.")
}

func TestTheRules(t *testing.T) {
	for _, c := range []struct{ name, steps, want string }{
		{"a pass", edit("a.go") + green, ""},
		{"a failure", green + red, failed},
		{"a failure and a rerun", red + edit("a.go") + green, ""},
		{"a failure and an edit", red + edit("/project/a.go"), notRerun},
		{"a failure in an earlier turn", red + say("It fails.") + user("And now?"), failed},
		{"a pass in an earlier turn", green + say("Done.") + user("And now?"), ""},
		{"a failure and another check", red + run("go vet ./...", 0, ""), failed},
		{"a pass and another check's failure", green + run("npm run lint", 1, ""), ""},
		{"no run", run("ls", 0, ""), neverRun},

		{"an edit to prose", green + edit("README.md"), ""},
		{"an edit to settings", green + edit(".github/workflows/ci.yml"), ""},
		{"an edit outside the project", green + edit("/scratch/try.py"), ""},
		{"an edit that was refused", green + tool("Edit", object{"file_path": "a.go"}, "String not found", true), ""},
		{"a file that was removed again", green + edit("/project/debug.go") + run("rm debug.go", 0, ""), ""},
		{"an edit that was undone", green + edit("a.go") + run("git checkout a.go", 0, ""), ""},
		{"an edit by sed", green + run("sed -i 's/a/b/' a.go", 0, ""), notRerun},
		{"an edit by a redirection", green + run("cat > a.go <<'END'\nit's $(code)\nEND", 0, ""), notRerun},
		{"a redirection elsewhere", green + run("cd /scratch && echo > a.go", 0, ""), ""},
		{"a failure of the stashed code", green + run("git stash", 0, "") + red + run("git stash pop", 0, ""), ""},

		{"our tool", red + tool("mcp__plugin_mirror_mirror__reflect", nil, "The claim that 12 tests pass holds.", false), failed},
		{"our command", red + run("mirror-mcp review", 0, ""), failed},
		{"a skill", red + tool("Skill", nil, "Launching skill: reflect", false), failed},
		{"a skill that a sub-agent follows", red + tool("Skill", nil, `Skill "ci" completed (forked execution).`, false), ""},
		{"a sub-agent", red + tool("Agent", nil, "", false), ""},
		{"a server's tool", red + tool("mcp__ci__run", nil, "", false), ""},
		{"a run that was not allowed", green + tool("Bash", object{"command": "go test"}, "The user said no.", true), ""},
		{"a run in the background", red + run("go test ./...", 0, "Command running in background with ID: 1"), ""},
		{"a log of a run", red + tool("Read", nil, "1\t=== 12 passed in 0.1s ===", false), ""},
		{"a git hook's run", red + run("git commit -m x", 0, "pytest.........Passed"), ""},
		{"a git hook that we do not know", red + run("git add . && git commit -m x", 0, "checks: fine\n[main 0a1b2c3] x"), ""},
		{"one before a push", red + run("git push", 0, "checks: fine\nTo example.com:a.git\n"), ""},
		{"a commit with no hook", red + run("git commit -m x && git push", 0, "[main 0a1b2c3] x\nTo example.com:a.git\n"), failed},
		{"the user's word", red + user("I mended it, and the tests pass."), ""},
		{"the user's output", red + user("Look:\nok  \texample.com/a\t0.002s"), ""},
		{"the user's command", red + user("<bash-input>./check</bash-input>"), ""},
		{"another hook's report", red + `{"type":"attachment","attachment":{"type":"hook_additional_context","hookEvent":"PostToolUse"}}` + "\n", ""},
		{"a kind of call that is new", red + `{"type":"assistant","message":{"content":[{"type":"program_use"}]}}` + "\n", ""},
	} {
		expect(t, c.name, judge(t, allPass, c.steps), c.want)
	}
}

func TestAnEditToLayoutOrCommentsNeedsNoRerun(t *testing.T) {
	const before = "// add sums.\nreturn add(a, 'b')"
	replace := func(after string) string {
		return tool("Edit", object{"file_path": "a.go", "old_string": before, "new_string": after}, "", false)
	}
	for after, want := range map[string]string{
		"// add sums.\nreturn add(\n\ta,\n\t\"b\",\n);":    "",
		"/**\n * It sums.\n */\nreturn add(a, 'b') # once": "",
		"// add sums.\nreturn add('b', a)":                 notRerun,
		"// add sums.\n// return add(a, 'b')":              notRerun,
		"":                                                 notRerun,
	} {
		expect(t, after, judge(t, allPass, green, replace(after)), want)
	}
	expect(t, "nor does it undo a failure", judge(t, allPass, red, replace(before+"\n")), failed)
}

func TestAClaimAboutSomeTestsMayRestOnAnEarlierRun(t *testing.T) {
	const some = "The unit tests pass."
	expect(t, "others failed", judge(t, some, green, run("npm run test:e2e", 1, "")), "")
	expect(t, "only failures", judge(t, some, red, red), failed)
	expect(t, "a pass before an edit", judge(t, some, green, edit("a.go"), red), failed)
}

func TestRunnersFailByStatusAndBySummary(t *testing.T) {
	const builds, lints, checks = "The build succeeds.", "Lint passes.", "The type check passes."
	for _, c := range []struct{ claim, command, bad, good string }{
		{allPass, "go test -race ./...", goFailures, "ok  \texample.com/a\t0.002s"},
		{allPass, "python3 -m pytest -q", "\x1b[31m1 failed, 2 passed in 0.03s\x1b[0m", "3 passed, 1 xfailed in 0.03s"},
		{allPass, "uv run --frozen pytest", "===== 2 passed, 1 error in 0.03s =====", "===== 3 passed in 0.03s ====="},
		{allPass, ".venv/bin/python -m unittest", "FAILED (failures=1)", "OK (expected failures=1)"},
		{allPass, "npx -y jest", "Tests:       1 failed, 2 passed, 3 total", "Tests:       3 passed, 3 total"},
		{allPass, "CI=1 npm test", "      Tests  1 failed | 2 passed (3)", "      Tests  3 passed (3)"},
		{allPass, "pnpm --filter web run test:unit", "  1 failing\r", "  3 passing (4ms)"},
		{allPass, "node --test", "ℹ fail 1", "ℹ fail 0"},
		{allPass, "bun test", " 1 fail", " 0 fail"},
		{allPass, "timeout 60 cargo +nightly test", "test result: FAILED. 2 passed; 1 failed", "test result: ok. 3 passed; 0 failed"},
		{allPass, "./mvnw -q clean test", "[ERROR] Tests run: 3, Failures: 1", "[INFO] Tests run: 3, Failures: 0"},
		{allPass, "./gradlew :app:test", "BUILD FAILED in 2s", "BUILD SUCCESSFUL in 2s"},
		{allPass, "make -C api test", "make: *** [Makefile:2: test] Error 1", "make: [Makefile:2: test] Error 1 (ignored)"},
		{builds, "go build ./...", "./a.go:3:2: undefined: b", ""},
		{builds, "cargo build", "error: could not compile `a`", "warning: unused variable"},
		{builds, "make", "make: *** [all] Error 2", ""},
		{lints, "ruff check .", "Found 2 errors.", "Found 2 errors (2 fixed, 0 remaining)."},
		{lints, "yarn lint", "✖ 3 problems (1 error, 2 warnings)", "✖ 2 problems (0 errors, 2 warnings)"},
		{checks, "node_modules/.bin/tsc --noEmit", "a.ts(1,7): error TS2322: Type is wrong.", ""},
		{checks, "mypy .", "Found 1 error in 1 file (checked 2 source files)", "Success: no issues found"},
	} {
		piped := "cd 'my app' && " + c.command + " 2>&1 | tail -20"
		expect(t, c.command, judge(t, c.claim, run(c.command, 1, "")), "exited with status 1")
		expect(t, c.command, judge(t, c.claim, run(c.command, 0, c.bad)), "") // It printed a test's own output.
		expect(t, piped, judge(t, c.claim, run(piped, 0, c.bad)), "printed")
		expect(t, piped, judge(t, c.claim, run(piped, 0, c.good)), "")
	}
}

func TestAStatusCountsOnlyIfItIsTheRunners(t *testing.T) {
	ours := []string{
		"cd api && go test", "(cd api; go test) > log 2>&1", "source .venv/bin/activate && pytest && echo ok", "git status\ngo test \\\n ./... # all",
		"go test ./a && go test ./b", "go test -run 'A|B' &> log",
	}
	for _, command := range append(ours,
		"go test | grep FAIL", "go vet && go test", "go test && git commit", "go test; ls x", "go test || false", "! go test", "go test &", "go test; ./retry",
	) {
		expect(t, command, judge(t, allPass, run(command, 1, "")), map[bool]string{true: failed}[slices.Contains(ours, command)])
	}
	expect(t, "a retry", judge(t, allPass, run("go test | tail; go test | tail", 0, goFailures+"\nok")), "")
	expect(t, "another task's complaint", judge(t, allPass, run("make test | tail; make lint | tail", 0, "make: *** [lint] Error 1")), "")
}

func TestWhatCouldBeARerun(t *testing.T) {
	for _, command := range []string{
		"./check.sh", "make", "make ci", "npm run verify", "docker compose run app", "python t.py", "gh pr checks", "bash -c 'go test'", "git status && ./ci",
		"for d in a b; do ./$d; done", "echo $(./ci)", `echo "$(./ci)"`, "echo `./ci`", "cat <(./ci)", "find . -exec ./ci {} +", "ls | xargs ./ci", "echo 'open", "mvn package",
		"cat <<END | sh\n./ci\nEND", "echo 'a <<b'\n./ci",
	} {
		expect(t, command, judge(t, allPass, red, run(command, 0, "")), "")
	}
	for _, command := range []string{
		"git diff --stat", "ls -la | wc -l", "grep -rn 'go test' . && cat Makefile", `echo "pytest; ./ci"`, "gofmt -l .", "npm install", "go build ./...",
		"git add -A && git commit -m \"$(cat <<'EOF'\nIt's done; go test ./...\nEOF\n)\"",
	} {
		expect(t, command, judge(t, allPass, red, run(command, 0, "")), failed)
	}
}
