package thread_test

import (
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/testenv"
)

// The first release wrote the threads in testdata, and printed the .txt files from them. Never rewrite them.
func released(t *testing.T, name string) string {
	data, err := os.ReadFile("testdata/released-" + name)
	must(t, err)
	return string(data)
}

func TestAReleasedFileOpensWhole(t *testing.T) {
	folder := t.TempDir()
	storeWith(t, folder, released(t, "file.jsonl"))
	_, turns, _ := strings.Cut(released(t, "file.jsonl"), "\n")
	opensWhole(t, folder, turns, released(t, "file.txt"))
}

func TestAReleasedRedisListOpensWhole(t *testing.T) {
	address := testenv.StartRedis(t).URL
	for line := range strings.Lines(released(t, "redis.jsonl")) {
		command(t, address, "RPUSH", key, strings.TrimSpace(line))
	}
	opensWhole(t, address, released(t, "redis.jsonl"), released(t, "redis.txt"))
}

func opensWhole(t *testing.T, location, lines, printed string) {
	show := func(flags ...string) string {
		return testenv.Run(t, "", append([]string{"threads", "show", id, "--store", location}, flags...)...).Stdout
	}
	localTime := regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`)
	testenv.Equal(t, "show", localTime.ReplaceAllString(show(), ""), localTime.ReplaceAllString(printed, ""))

	var got, want []map[string]any
	must(t, json.Unmarshal([]byte(show("--json")), &got))
	must(t, json.Unmarshal([]byte("["+strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",")+"]"), &want))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	store := openArchive(t, location)
	extend(t, store, id, turn("Next?"))
	testenv.Contains(t, shown(t, store, id), "<b>plan</b>", "Draft: 13\nReflection: The draft was not", want[2]["answer"].(string), "Next?")
	testenv.Equal(t, "questions", questions(t, store), "Is this <b>plan</b> sound? What is 3 × 4? And this code? Next?")
}

// That release skips fields that it does not know, and in Redis needs the id to come first.
func TestATurnIsStillWrittenAsVersion1(t *testing.T) {
	folder, next := t.TempDir(), turn("Q")
	next.ID, next.After, next.Verdict, next.InputTokens = "a", "b", "holds", 9
	must(t, open(t, folder).Append(t.Context(), id, next))
	data, err := os.ReadFile(folder + "/" + id + ".jsonl")
	must(t, err)
	testenv.Equal(t, "file", string(data), `{"format":"mirror-mcp-thread","version":1}
{"id":"a","time":"2026-01-02T03:04:05.000000006Z","strategy":"verify","source":"host","question":"Q","answer":"<a>\n\u2028\u0000","reflection":"é 100%","verdict":"holds","input_tokens":9}
`)
}
