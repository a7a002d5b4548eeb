package eval_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/eval"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// The record in testdata/released was written by the build of commit 9eacd85, and must never be made again. It has
// verify and calibrate on the drafts, and review on the bug, with --model command --command scripted-model.
const (
	releasedDrafts  = "testdata/released/drafts.jsonl"
	releasedReplies = 33
)

func copyReleasedRecord(t *testing.T) (path, text string) {
	data, err := os.ReadFile("testdata/released/record.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return save(t, string(data)), string(data)
}

func repliesIn(t *testing.T, path string) int {
	record, err := eval.OpenRecord(path, "scripted-model")
	if err != nil {
		t.Fatal(err)
	}
	defer record.Close()
	return record.Len()
}

func TestAReleasedRecordOpensWholeAndIsOnlyAppendedTo(t *testing.T) {
	path, released := copyReleasedRecord(t)
	testenv.Equal(t, "lines and replies", [2]int{strings.Count(released, "\n"), repliesIn(t, path)}, [2]int{releasedReplies, releasedReplies})

	api := answers(t, "FINAL: 12")
	testenv.Equal(t, "status with another model", measure(t.Context(), api, "", releasedDrafts, "--record", path).status, 0)
	data, _ := os.ReadFile(path)
	added, kept := strings.CutPrefix(string(data), released)
	testenv.Equal(t, "the released lines are kept", kept, true)
	testenv.Equal(t, "replies", repliesIn(t, path), releasedReplies+len(api.Requests()))
	testenv.Contains(t, added, `{"call":"`, `","source":"openai","reply":{"Text":"FINAL: 12","Model":"scripted-1","Input":`)
}

func TestAReleasedReplyAppliesWhileItsPromptIsUnchanged(t *testing.T) {
	path, _ := copyReleasedRecord(t)
	noPrograms := "PATH=" + filepath.Dir(path)
	got := testenv.Run(t, "", noPrograms, "eval", releasedDrafts, "--json", "--strategy=verify", "--model=command", "--command=scripted-model", "--record", path)
	testenv.Contains(t, got.Stderr, "2 drafts, all in the record: no model calls")
	o := output{stdout: got.Stdout, stderr: got.Stderr}
	_ = json.Unmarshal([]byte(got.Stdout), &o.Table)
	testenv.Equal(t, "caught, and false alarms", [2][2]float64{o.figure(t, "caught"), o.figure(t, "false_alarms")}, [2][2]float64{{1, 1}, {0, 0}})
}
