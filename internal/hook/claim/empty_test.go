package claim_test

import "testing"

const noGoTest = "ok  \texample.com/a\t0.002s [no tests to run]"

func TestARunOfNoTestUndoesNoFailure(t *testing.T) {
	for command, output := range map[string]string{
		"go test -run Typo ./...":              noGoTest + "\n?   \texample.com/b\t[no test files]",
		"go test -v -run Typo 2>&1 | tail -20": "testing: warning: no tests to run\nPASS\n" + noGoTest,
		"pytest -k typo | tail -5":             "===== 3 deselected in 0.01s =====",
		"pytest empty | tee log":               "no tests ran in 0.01s",
		"python -m unittest":                   "Ran 0 tests in 0.000s\n\nOK",
		"npm test":                             "> jest --passWithNoTests\n\nNo tests found, exiting with code 0",
		"npx jest -t typo":                     "Tests:       3 skipped, 3 total",
		"npx vitest run -t typo":               "      Tests  3 skipped (3)",
		"npx mocha -g typo":                    "  0 passing (1ms)",
		"node --test":                          "ℹ tests 0\nℹ pass 0\nℹ fail 0",
		"cargo test typo":                      "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 3 filtered out",
		"mvn test -DskipTests":                 "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS",
	} {
		empty := run(command, 0, output)
		expect(t, command, judge(t, allPass, red, edit("a.go"), empty), "`"+command+"` ran no test, and the run before it, `go test ./...`, exited with status 1")
		expect(t, command+" after a pass", judge(t, allPass, red, green, empty), "")
		expect(t, command+" alone", judge(t, allPass, edit("a.go"), empty), "")
	}
}

func TestARunMayHaveHadTestsThatItDoesNotShow(t *testing.T) {
	for command, output := range map[string]string{
		"go test -run Add ./...":              "ok  \texample.com/b\t0.002s\n" + noGoTest,
		"go test -run Add ./... | tail -1":    noGoTest,
		"go test -run Add ./... | grep -v /b": noGoTest,
		"go test ./b > log; go test ./a":      noGoTest,
		"go test ./a && ./ci":                 noGoTest,
		"make test":                           noGoTest + "\n3 examples, 0 errors",
		"cargo test":                          "test result: ok. 3 passed; 0 failed\ntest result: ok. 0 passed; 0 failed",
		"go test ./...":                       "?   \texample.com/a\t[no test files]", // Packages with no tests pass once they compile.
	} {
		expect(t, command, judge(t, allPass, red, run(command, 0, output)), "")
	}
}
