package claim

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/text"
)

// A check is what a message can say has passed. As a set, it is any of several.
type check uint8

const (
	tests check = 1 << iota
	build
	lint
	types
	anything = tests | build | lint | types
)

func (c check) String() string {
	return map[check]string{tests: "the tests", build: "the build", lint: "the linter", types: "the type check"}[c]
}

// A runner is a program, or some of its uses.
type runner struct {
	// programs are its names, and arguments a pattern for how its arguments begin.
	programs, arguments string
	// It surely runs the check is, and may run those too.
	is, may check
	// failure is a pattern for a line by which it says that it failed.
	failure string
}

const (
	scripts = "npm pnpm yarn bun"
	tasks   = "make gmake just task mise"
	// script and task skip what may stand before a name.
	script = `((--filter|--prefix|-C|-w) \S+ |-\S+ )*(run )?(-\S+ )*`
	task   = `(-[Cfj] \S+ |-\S+ |\w+=\S+ |run |clean )*`
	// variant is the rest of a name such as test:unit.
	variant = `([:_-]\S+)?`

	scriptFailed = `^(npm (ERR!|error) (Lifecycle script|Test failed)|\s*ELIFECYCLE\s|error Command failed with exit code|error: script ".*" exited with code)`
	taskFailed   = `^(g?make(\[\d+\])?: \*\*\* .*Error \d+$|error: Recipe .* failed|task: Failed to run task|.*ERROR task failed)`
	javaFailed   = `^(\[INFO\] )?BUILD FAIL(URE|ED)`
)

// runners lists the programs that we know. The first row that fits counts.
// A command that no row fits could run anything.
var runners = []runner{
	{"go", `test`, tests, build | types, `^(FAIL\b|\s*--- FAIL: )`},
	{"gotestsum", ``, tests, build | types, `^DONE .* \d+ (failure|error)`},
	{"go", `build|install`, build, types, `^\S+\.go:\d+:\d+: `},
	{"go", `vet`, lint, build | types, `^(vet: )?\S+\.go:\d+:\d+: `},
	{"golangci-lint staticcheck", ``, lint, build | types, `^[1-9]\d* issues:`},
	{"go", `mod|get|list|env|doc|version|clean`, 0, 0, ``},
	{"go", `fmt`, 0, lint, ``},

	{"pytest py.test", ``, tests, build, `^(=+ )?(\d+ \w+, )*[1-9]\d* (failed|errors?)\b.* in [\d.]+s|^FAILED \S+::`},
	{"unittest", ``, tests, build, `^FAILED \((failures|errors)=`},
	{"tox nox", ``, tests, anything, `^\s*evaluation failed :\(`},
	{"ruff", `format`, 0, lint, ``},
	{"ruff flake8 pylint", ``, lint, 0, `^Found [1-9]\d* errors?\.$`},
	{"mypy pyright basedpyright", ``, types, build | lint, `^Found [1-9]\d* errors? in \d+ file|^[1-9]\d* errors?, \d+ warning`},
	{"pip pip3 uv poetry", `install|add|sync|list|show|pip`, 0, build, ``},

	{"jest vitest mocha ava", ``, tests, build | types, `^\s*(Tests:?|Test Suites:|Test Files)\s+[1-9]\d* failed|^\s*[1-9]\d* failing$`},
	{"playwright bun deno", `test`, tests, build | types, `^\s*[1-9]\d* fail(ed)?$`},
	{"node", `--test`, tests, build, `^(#|ℹ) fail [1-9]`},
	{"tsc vue-tsc", ``, types, build | lint, `\berror TS\d+: `},
	{"eslint oxlint biome", ``, lint, types, `^✖ \d+ problems? \([1-9]\d* error`},
	{"vite next", `build`, build, lint | types, `^(error during build:|Failed to compile)`},
	{scripts, script + `(t|test` + variant + `)`, tests, anything, scriptFailed},
	{scripts, script + `build` + variant, build, lint | types, scriptFailed},
	{scripts, script + `lint` + variant, lint, build | types, scriptFailed},
	{scripts, script + `(type-?check|check-types|tsc)` + variant, types, build | lint, scriptFailed},
	{scripts, `install|i|ci|add|ls`, 0, build | types, ``},

	{"cargo", `(\+\S+ )?(test|t|nextest)`, tests, build | types, `^(test result: FAILED|error: (test (run )?failed|could not compile))`},
	{"cargo", `(\+\S+ )?(build|b)`, build, lint | types, `^error: could not compile`},
	{"cargo", `(\+\S+ )?check`, types, build | lint, `^error: could not compile`},
	{"cargo", `(\+\S+ )?clippy`, lint, build | types, `^error: could not compile`},
	{"cargo", `(\+\S+ )?fmt`, 0, lint, ``},

	{"mvn mvnw", task + `(test|verify)`, tests, anything, javaFailed + `|^\[ERROR\] Tests run: `},
	{"mvn mvnw", task + `(compile|package|install)`, build, anything, javaFailed},
	{"gradle gradlew", task + `(\S*:)?(test|check)`, tests, anything, javaFailed},
	{"gradle gradlew", task + `(\S*:)?(build|assemble)`, build, anything, javaFailed},

	{tasks, task + `(tests?` + variant + `|check)`, tests, anything, taskFailed},
	{tasks, task + `lint` + variant + `$`, lint, build | types, taskFailed},
	{tasks, task + `(type-?check)$`, types, build | lint, taskFailed},
	{tasks, task + `(fmt|format)$`, 0, lint, ``},
	{"make gmake", `(-\S+ ?)*$|` + task + `(build|all)`, build, anything, taskFailed},

	{"gofmt goimports gofumpt prettier black isort rustfmt", ``, 0, lint, ``},
	// These can put back the code as it was when a check passed.
	{"git", `(-C \S+ )?(stash|checkout|switch|restore|reset|revert|bisect|rebase)`, 0, anything, ``},
	{"find", `.*-(exec|execdir|ok)`, 0, anything, ``},
	{"git ls cat grep egrep rg find fd head tail wc sort uniq cut tr sed awk jq nl diff cmp tee less tree file stat du which echo printf " +
		"pwd date sleep true mkdir touch chmod rm cp mv apply_patch mirror-mcp " + settingUp, ``, 0, 0, ``},
}

// settingUp lists the commands that make ready for a run, and are taken not to fail.
const settingUp = "cd pushd export unset set source ."

var anyRunner = runner{may: anything}

// runnerOf returns the row for a command.
func runnerOf(c transcript.Command) runner {
	arguments := strings.Join(c.Words[1:], " ")
	for _, r := range runners {
		if lists(r.programs, c.Words[0]) && (r.arguments == "" || compiled(`^(?:`+r.arguments+`)(?: |$)`).MatchString(arguments)) {
			return r
		}
	}
	return anyRunner
}

func (r runner) could(c check) bool { return (r.is|r.may)&c != 0 }

// lists reports whether a word is among those of a list.
func lists(list, word string) bool {
	return strings.Contains(list, word) && slices.Contains(strings.Fields(list), word)
}

var patterns sync.Map

// compiled compiles a pattern once. A turn needs few of the table's.
func compiled(pattern string) *regexp.Regexp {
	compile, _ := patterns.LoadOrStore(pattern, text.Pattern(pattern))
	return compile.(func() *regexp.Regexp)()
}
