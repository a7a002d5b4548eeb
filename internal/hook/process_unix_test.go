//go:build unix

package hook_test

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/hook/transcript/transcripttest"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// A host waits for each pipe to close. Gemini CLI passes on more than the usual three.
func TestADetachedReviewHoldsNoPipeOfTheHosts(t *testing.T) {
	a := newProject(t).agent()
	reached, release := a.hold()
	a.prompt("Go.")
	a.edit("lib.py", bug("a")).record(transcripttest.Say("Done."))
	ours, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer ours.Close()
	cmd := exec.Command(os.Args[0], "hook", "--strategy=review", "--deliver=prompt")
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = a.environ, theirs, theirs, []*os.File{theirs}
	cmd.Stdin = strings.NewReader(transcripttest.Line(object{
		"hook_event_name": "Stop", "session_id": a.id, "transcript_path": a.transcript, "cwd": a.Dir, "last_assistant_message": "Done.",
	}))
	testenv.Equal(t, "error", cmd.Run(), nil)
	testenv.Equal(t, "error", theirs.Close(), nil)
	<-reached
	said, _ := io.ReadAll(ours) // This would not end while the review held it.
	testenv.Equal(t, "output", string(said), "")
	release()
	a.awaitDetached()
}

// Stdin is read on a goroutine of its own, whose panic the hook cannot recover.
func TestACrashWakesNoOne(t *testing.T) {
	cmd := exec.Command("sh", "-c", `ulimit -c 0; exec "$0" hook --strategy=review --deliver=wake`, os.Args[0])
	cmd.Env = []string{"NIL_STDIN=1"}
	said, _ := cmd.CombinedOutput()
	testenv.Contains(t, string(said), "panic")
	testenv.Equal(t, "status 2", cmd.ProcessState.ExitCode() == 2, false)
}
