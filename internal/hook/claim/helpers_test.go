package claim_test

import (
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/hook/claim"
	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/hook/transcript/transcripttest"
)

type object = map[string]any

var user, say, tool, edit, run = transcripttest.User, transcripttest.Say, transcripttest.Tool, transcripttest.Edit, transcripttest.Run

const allPass = "All tests pass."

// judge returns the verdict on a turn of these steps that ends in the message.
func judge(t testing.TB, message string, steps ...string) string {
	t.Helper()
	turn, err := transcript.Read(t.Context(), transcripttest.Save(t, transcript.Claude, user("Make the tests pass.")+strings.Join(steps, "")+say(message)))
	if err != nil {
		t.Fatal(err)
	}
	reason, err := claim.Check(turn)
	if err != nil {
		t.Fatal(err)
	}
	return reason
}

// expect checks that a verdict holds want, or is empty if that is.
func expect(t *testing.T, name, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s:\n got %q\nwant %q", name, got, want)
	}
}
