package mirror_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

type object = scripted.Object

func willing(t *testing.T, args ...string) *scripted.Host {
	host := &scripted.Host{Version: scripted.Older, Sample: scripted.Always(scripted.Says("It is sound."))}
	testenv.Serve(t, host, args...)
	return host
}

func lastAsked(host *scripted.Host) scripted.Sampling {
	all := host.Sampled()
	return all[len(all)-1]
}

func TestLooselyTypedArguments(t *testing.T) {
	host := willing(t)
	for arguments, want := range map[string]struct {
		maxTokens   int
		temperature float64
		text        string
	}{
		`"max_tokens":"300","temperature":" 0.6"`:                       {300, 0.6, ""},
		`"max_tokens":300.0,"depth":"1.0","temperature":"0"`:            {300, 0, ""},
		`"max_tokens":null,"temperature":"","context":null,"answer":""`: {500, 0.8, ""},
		`"max_tokens":"null","strategy":"NULL","thread_id":"null"`:      {500, 0.8, ""},
		`"answer":"null"`: {500, 0.8, ">\nnull\n</draft"},
		`"answer":-1.50`:  {500, 0.8, ">\n-1.50\n</draft"},
		`"strategy":" Critique ","wait_for_previous":true,"thread_id":" "`: {500, 0.8, ""},
		`"context":{"n": [1, 9007199254740993]}`:                           {500, 0.8, `{"n":[1,9007199254740993]}`},
	} {
		got := host.Reflect(t.Context(), json.RawMessage(`{"question":"Q",`+arguments+"}"))
		asked := lastAsked(host)
		testenv.Equal(t, arguments, [3]any{got.Failure() + got.Warnings(), asked.MaxTokens, *asked.Temperature}, [3]any{"", want.maxTokens, want.temperature})
		testenv.Contains(t, asked.Text(), want.text)
	}
}

func TestWrongArgumentsAreNamed(t *testing.T) {
	host := willing(t)
	for arguments, want := range map[string]string{
		`null`:                                                            "question is required",
		`{"question":" "}`:                                                "question is required",
		`{"question":7}`:                                                  "question takes a string",
		`["Q"]`:                                                           "arguments takes an object",
		`{"question":"Q","context":true}`:                                 "context takes a string",
		`{"question":"Q","user_prompt":[]}`:                               "user_prompt takes a string",
		`{"question":"Q","max_tokens":0}`:                                 "max_tokens takes a whole number from 1 to 32768",
		`{"question":"Q","max_tokens":32769}`:                             "max_tokens takes",
		`{"question":"Q","max_tokens":1.5}`:                               "max_tokens takes",
		`{"question":"Q","max_tokens":1e999}`:                             "max_tokens takes",
		`{"question":"Q","max_tokens":"many"}`:                            "max_tokens takes",
		`{"question":"Q","temperature":"NaN"}`:                            "temperature takes a number from 0 to 2",
		`{"question":"Q","temperature":-0.1}`:                             "temperature takes",
		`{"question":"Q","depth":5}`:                                      "depth takes a whole number from 1 to 4",
		`{"question":"Q","strategy":"ponder"}`:                            "one of critique, verify, calibrate, refine",
		`{"question":"Q","strategy":"review"}`:                            "review needs diff or files or answer",
		`{"question":"Q","files":[1]}`:                                    "files takes an array of strings",
		`{"question":"Q","strategy":"verify"}`:                            "verify needs answer",
		`{"question":"Q","strategy":"refine"}`:                            "refine needs answer",
		`{"question":"Q","thread_id":"../x"}`:                             "omit thread_id",
		`{"question":"Q","context":"` + strings.Repeat("x", 4<<20) + `"}`: "4 MiB",
	} {
		got := host.Reflect(t.Context(), json.RawMessage(arguments))
		testenv.Contains(t, got.Failure(), want)
		testenv.Equal(t, "isError", got.Last.IsError, true)
	}
	testenv.Equal(t, "model calls", len(host.Sampled()), 0)
	testenv.Equal(t, "the next call", host.Reflect(t.Context(), object{"question": "Q"}).Reflection, "It is sound.")
}

func FuzzArguments(f *testing.F) {
	f.Add([]byte(`{"question":"Q","max_tokens":"300","context":{"a":[1]},"answer":1,"depth":null,"x":0}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := mirror.ParseArguments(data)
		if err == nil {
			err = r.Check()
		}
		if _, explained := errors.AsType[*failure.Failure](err); err != nil && !explained {
			t.Fatal(err)
		}
		if _, unfit := json.Marshal(r); err == nil && (unfit != nil || r.Question == "" || r.MaxTokens != nil && *r.MaxTokens < 1) {
			t.Fatalf("accepted %+v", r)
		}
	})
}
