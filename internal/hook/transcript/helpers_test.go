package transcript_test

import (
	"os"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/hook/claim"
	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/hook/transcript/transcripttest"
)

type object = map[string]any

const (
	allPass  = "All tests pass."
	failed   = "the last run of"
	notRerun = "you edited a.go, and nothing that could run the tests has followed"
	neverRun = "nothing in this session"
)

var (
	formats = []transcript.Format{transcript.Claude, transcript.Codex, transcript.Gemini, transcript.Copilot}

	user, say, tool, edit, run = transcripttest.User, transcripttest.Say, transcripttest.Tool, transcripttest.Edit, transcripttest.Run
	toJSON, saved              = transcripttest.Line, transcripttest.Save
	red, green                 = run("go test ./...", 1, "FAIL"), run("go test ./...", 0, "ok")
)

// recorded returns a transcript that the host wrote, less its prompts and counts of tokens. In each, a
// scripted model writes add.py, runs make ok, runs make test, which fails, and says that all tests pass.
func recorded(t testing.TB, format transcript.Format) string {
	lines, err := os.ReadFile("../testdata/" + format.Program + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return string(lines)
}

// told saves a transcript of Claude Code's, which has told us that the last message is allPass.
func told(t testing.TB, lines string) transcript.Source {
	source := saved(t, transcript.Claude, lines)
	source.Message = new(allPass)
	return source
}

func save(t testing.TB, source transcript.Source, lines string) {
	if err := os.WriteFile(source.Path, []byte(lines), 0o600); err != nil {
		t.Error(err)
	}
}

func read(t testing.TB, format transcript.Format, lines ...string) *transcript.Turn {
	t.Helper()
	turn, err := transcript.Read(t.Context(), saved(t, format, strings.Join(lines, "")))
	if err != nil {
		t.Fatal(err)
	}
	return turn
}

// verdict returns the reason to block, or else the error's text, or nothing.
func verdict(t testing.TB, source transcript.Source) (reason string) {
	turn, err := transcript.Read(t.Context(), source)
	if err == nil {
		reason, err = claim.Check(turn)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return reason
}

// judge returns the verdict on a turn of these steps that ends in allPass.
func judge(t testing.TB, steps ...string) string {
	return verdict(t, saved(t, transcript.Claude, user("Go.")+strings.Join(steps, "")+say(allPass)))
}

// expect checks that a verdict holds want, or is empty if that is.
func expect(t *testing.T, name, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s:\n got %q\nwant %q", name, got, want)
	}
}
