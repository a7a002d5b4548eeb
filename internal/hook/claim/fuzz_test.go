package claim_test

import (
	"strings"
	"testing"
)

// Whatever is said, a turn that ends in a step that could be any run is left alone, and so is a quotation.
func FuzzMessage(f *testing.F) {
	f.Add(allPass)
	f.Add("## Done\n- **Lint**: clean\n- `go build ./...` succeeds; \"it\" compiles.\n```\nx\n```")
	f.Fuzz(func(t *testing.T, message string) {
		expect(t, "an unknown command", judge(t, message, red, run("./ci", 0, "")), "")
		expect(t, "a quotation", judge(t, "> "+strings.ReplaceAll(message, "\n", "\n> "), red), "")
	})
}

// Whatever was run before it, a pass is left alone.
func FuzzCommand(f *testing.F) {
	f.Add("cd a && X=1 npx jest 2>&1 | tail; sed -i s/a/b/ a.go", goFailures, uint8(1))
	f.Add("git commit -m \"$(cat <<'EOF'\nx\nEOF\n)\" > a.go", "", uint8(0))
	f.Fuzz(func(t *testing.T, command, output string, status uint8) {
		step := run(command, int(status), output)
		judge(t, "Tests, lint and the build pass.", step)
		expect(t, "a pass", judge(t, allPass, step, green), "")
	})
}
