package server_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// exchange writes raw input to a fresh server, and returns what came back.
func exchange(t *testing.T, version, input string) (replies []scripted.Message) {
	synctest.Test(t, func(t *testing.T) {
		host := willing(version)
		server := testenv.Serve(t, host)
		_, _ = io.WriteString(server.Stdin, input+"\n")
		synctest.Wait()
		replies = host.Received("")
		stillServes(t, host)
	})
	return replies
}

func TestABadLineGetsAnErrorAndTheServerGoesOn(t *testing.T) {
	huge := strings.Repeat("x", 32<<20)
	nested := func(depth int) string {
		return `{"jsonrpc":"2.0","id":"a","method":"ping","params":{"x":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}}"
	}
	for name, c := range map[string]struct {
		line string
		code int
		id   string
	}{
		"not JSON":        {"hello", -32700, ""},
		"cut short":       {`{"jsonrpc":"2.0","id":"a","meth`, -32700, ""},
		"trailing text":   {`{"jsonrpc":"2.0","id":"a","method":"ping"} x`, -32700, ""},
		"empty object":    {"{}", -32600, ""},
		"empty batch":     {"[]", -32600, ""},
		"a number":        {"42", -32600, ""},
		"no version":      {`{"id":"a","method":"ping"}`, -32600, `"a"`},
		"no method":       {`{"jsonrpc":"2.0","id":"a"}`, -32600, `"a"`},
		"object as id":    {`{"jsonrpc":"2.0","id":{},"method":"ping"}`, -32600, ""},
		"deep":            {nested(2000), -32600, `"a"`},
		"deeper":          {nested(100_000), -32700, ""},
		"huge, id first":  {`{"jsonrpc":"2.0","id":"a","method":"ping","params":{"x":"` + huge + `"}}`, -32600, `"a"`},
		"huge, id last":   {`{"method":"ping","params":{"x":"` + huge + `"},"jsonrpc":"2.0","id":77}`, -32600, "77"},
		"unwelcome batch": {`[{"jsonrpc":"2.0","id":"a","method":"ping"}]`, -32600, ""},
	} {
		t.Run(name, func(t *testing.T) {
			replies := exchange(t, scripted.Older, c.line)
			if len(replies) != 1 || replies[0].Error == nil {
				t.Fatalf("got %s, want one error", fmt.Sprint(replies))
			}
			testenv.Equal(t, "code and id", [2]any{replies[0].Error.Code, string(replies[0].ID)}, [2]any{c.code, c.id})
		})
	}
}

func TestAnUntidyLineIsServed(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":"a","method":"ping"}`
	large := `{"jsonrpc":"2.0","id":"a","method":"ping","params":{"x":"` + strings.Repeat("x", 17<<20) + `"}}`
	for _, line := range []string{"\uFEFF" + ping, ping + " ", ping + "\r", "\n \n\t" + ping, large} {
		replies := exchange(t, scripted.Older, line)
		testenv.Equal(t, "reply", string(replies[0].Result), "{}")
		testenv.Equal(t, "replies", len(replies), 1)
	}
}

func TestAStrayResponseOrCancellationGetsNoAnswer(t *testing.T) {
	replies := exchange(t, scripted.Older, `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"?"}}
{"jsonrpc":"2.0","id":99,"result":{}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":[]}}`)
	testenv.Equal(t, "replies", len(replies), 0)
}

func TestABatchIsAnsweredWhereItIsLegal(t *testing.T) {
	replies := exchange(t, "2025-03-26",
		`[{"jsonrpc":"2.0","id":"a","method":"ping"},{"jsonrpc":"2.0","method":"notifications/roots/list_changed"},{"id":"b"}]`)
	testenv.Equal(t, "lines", len(replies), 1)
	testenv.Contains(t, string(replies[0].Result), `{"jsonrpc":"2.0","id":"a","result":{}}`, `"id":"b","error"`)
}

func TestAnOversizedSamplingReplyFailsItsCall(t *testing.T) {
	host := &scripted.Host{Version: scripted.Older, Sample: firstThenSound(scripted.Says(strings.Repeat("x", 32<<20)))}
	testenv.Serve(t, host)
	testenv.Contains(t, host.Reflect(t.Context(), hello).Failure(), "32 MiB")
	stillServes(t, host)
}

func TestRepliesThatAreDueSurviveTheEndOfInput(t *testing.T) {
	input := `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}`
	for id := range 50 {
		input += fmt.Sprintf("\n"+`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"reflect","arguments":{"question":"Q"}}}`, id+1)
	}
	out := testenv.Run(t, input)
	testenv.Equal(t, "status and lines", [2]int{out.Status, strings.Count(out.Stdout, "\n")}, [2]int{0, 51})
	testenv.Lacks(t, out.Stdout, "isError")
}

func TestTheServerExitsAtOnceWhileSamplingIsPending(t *testing.T) {
	for name, end := range map[string]func(*testenv.Server){
		"end of input": func(s *testenv.Server) { _ = s.Stdin.Close() },
		"signal":       func(s *testenv.Server) { s.Signal() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				host := &scripted.Host{Version: scripted.Older, Sample: scripted.Always(nil)}
				server := testenv.Serve(t, host)
				go host.Reflect(t.Context(), hello)
				synctest.Wait()
				start := time.Now()
				end(server)
				<-server.Exited
				testenv.Equal(t, "wait", time.Since(start), 0)
				testenv.Equal(t, "status", server.Status, 0)
			})
		})
	}
}
