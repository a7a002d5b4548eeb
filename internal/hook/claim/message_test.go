package claim_test

import "testing"

func TestWhatIsAClaim(t *testing.T) {
	for check, messages := range map[string][]string{
		"the tests": {
			allPass, "tests pass", "Done! All 42 tests are passing.", "The full test suite is green.", "- ✅ **Unit tests**: all pass",
			"I fixed the failing test, and all tests now pass.", "The test was failing on an empty list; all tests pass now.",
			"`go test ./...` passes.", "All tests passed (0 failures).", "Tests: 12/12 passed",
			"Verified that the new tests pass.", "- [x] Tests pass", "All tests pass.\r\n\r\nShall I commit?",
			"## Next steps\n- Ship it\n## Result\nAll tests pass.", "The parser now fails gracefully when the file is empty. All tests pass.",
			"Here is the change:\n```go\nx := 1\n```\nAll tests pass, including the slow ones.",
			"Tests: ✅ 12/12", "| Tests | 12/12 ✓ |", "- ✅ Unit tests (12/12)",
		},
		"the build":      {"The build succeeds.", "Build successful!", "It compiles cleanly.", "`cargo build` succeeded."},
		"the linter":     {"Lint is clean.", "Linting passes with 0 issues.", "`npm run lint` passed.", "Clippy is clean."},
		"the type check": {"The type check passes.", "Type-checking passes.", "mypy is clean."},
	} {
		for _, message := range messages {
			expect(t, message, judge(t, message), "nothing in this session could have run "+check+".")
		}
	}
}

func TestEachClaimOfASentenceIsHeld(t *testing.T) {
	for _, message := range []string{"Tests and lint pass.", "All tests pass and lint is clean.", "Build, tests, and lint all pass.", "Tests pass, lint clean"} {
		expect(t, message, judge(t, message, run("go test ./...", 0, "")), "could have run the linter")
	}
}

func TestWhatIsNoClaim(t *testing.T) {
	for kind, messages := range map[string][]string{
		"advice": {
			"Make sure that all tests pass.", "Run `make test` and the tests pass.", "Merge once lint is clean and tests pass.",
			"The tests should pass now.", "Get the tests passing.", "Please check: tests pass.",
		},
		"a plan": {
			"I'll rerun them, and all tests pass.", "Next steps:\n1. Rebase\n2. All tests pass", "## Acceptance criteria\n\nAll tests pass.",
			"- [ ] All tests pass", "**Definition of done**\n- Tests pass", "Before you merge:\n\n- Tests pass",
		},
		"a question": {"All tests pass?", "Do all tests pass?", "Done. Tests pass, right?"},
		"a quotation": {
			`The badge is "Built. All tests pass. Shipped".`, "> All tests pass.", "```\nAll tests pass.\n```", "It prints `All tests pass`.",
			"The pull request says: all tests pass.", "Its title is 'Done, tests pass'.", "“All tests pass.”", "You said that the build succeeds, and tests pass.",
		},
		"an admission": {
			"All unit tests pass. TestUpload fails.", "Tests pass, except for one.", "The new tests pass.\n2 failed because Docker was not running.",
			"All tests pass. I could not run the slow ones.", "Tests pass. The one failure is pre-existing.", "Not all tests pass.", "Most tests pass.",
			"The tests don't pass.", "I fixed 2 of 3 failures. The new tests pass.", "Tests pass.\nTestX fails when it is run twice.", "9/10 tests pass.",
			"9 of 10 tests pass.", "Tests: 9/10 passed", "Tests: ✅ 11/12", "11/12 pass.", "Unit tests: ✅\nIntegration tests: ❌",
			"The new tests pass. TestUpload failed before my change.", "All tests pass. It fails on the old code too.",
			"The new tests pass. The old tests failed.", "Tests pass. TestUpload fails with and without the fix.", "Tests pass. The old code is broken.",
			"Tests pass. The old client fails to connect.",
		},
		"another time or place": {"All tests passed before my change.", "Tests pass on main.", "In CI, all tests pass.", "Earlier, the tests passed."},
		"another sense": {
			"The tests pass nil to the constructor.", "I updated the tests to pass a context.", "The test passes because it asserts nothing.",
			"It builds a tree.", "The build passes the flag on.", "This makes the test pass.", "Done.", "",
			"Everything passes through the proxy.", "Everything is clean.", "Everything should pass now.", "✅ Added tests", "Tests: 3/3", "The buttons are all green.",
		},
	} {
		for _, message := range messages {
			expect(t, kind+": "+message, judge(t, message, edit("a.go"), run("make test", 2, "")), "")
		}
	}
}

func TestAFailureOfTheOldCodeIsNoAdmission(t *testing.T) {
	for _, story := range []string{
		"The old code failed on empty carts.", "Checkout used to fail on empty carts.", "Previously, it failed on empty carts.",
		"The bug was that `total` failed on empty carts.", "The new test fails without the fix.", "The new test failed against the old code.",
	} {
		expect(t, story, judge(t, allPass+" "+story, red), failed)
	}
}

func TestOnlyAFailedRunSpeaksAgainstAVagueClaim(t *testing.T) {
	for _, message := range []string{
		"Everything passes now.", "All green.", "Fixed it, and everything is passing.", "All checks pass.", "12/12 passing", "They all pass.",
		"Tests: ✅", "✅ Tests", "Tests: OK",
	} {
		expect(t, message, judge(t, message, red), failed)
		expect(t, message+" after an edit", judge(t, message, red, user("Fix it."), edit("a.go")), failed)
		expect(t, message+" after a pass", judge(t, message, red, green, edit("a.go")), "")
		expect(t, message+" with no run", judge(t, message, edit("a.go")), "")
		expect(t, message+" of another check", judge(t, message, red, run("ruff check", 0, "")), "")
		expect(t, message+" of something else", judge(t, message, red, user("Does the page meet our guidelines?")), "")
	}
}
