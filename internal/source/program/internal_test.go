package program

import (
	"errors"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/failure"
)

func FuzzOutput(f *testing.F) {
	f.Add(`[{"type":"system"},{"type":"result","result":"a","stop_reason":"end_turn","modelUsage":{"m":{"outputTokens":-1}}}]`, "")
	f.Add(`{"type":"item.completed","item":{"type":"agent_message","text":"a"}}`+"\n"+`{"type":"turn.completed","usage":{"input_tokens":1}}`, "")
	f.Add(`{"type":"assistant.message","data":{"content":"a"}}`+"\n"+`{"type":"result","exitCode":0}`, "")
	f.Add("A notice\n{\n\"response\":\"a\",\"warnings\":[\"b\"],\"stats\":{\"models\":{\"m\":{}}}}", `{"error":{"message":"c"}}`)
	f.Add(`{"type":"text","part":{"text":"a"}}`+"\n"+`{"type":"step_finish","part":{"tokens":{"input":1}}}`, "\x1b[31ma\r\x1b[2K\bb\x1b[9D")
	f.Fuzz(func(t *testing.T, stdout, stderr string) {
		out := output{stdout: []byte(stdout), stderr: []byte(stderr)}
		for name, a := range agents {
			reply, err := a.decode(&launch{agentModel: &agentModel{agent: a, program: name}, folder: "no such folder"}, out)
			if _, explained := errors.AsType[*failure.Failure](err); err != nil && !explained && !errors.Is(err, errUnfinished) {
				t.Fatalf("%s: %v", name, err)
			}
			if err == nil && (!strings.ContainsAny(stdout+stderr, "{") || min(reply.Input, reply.Cached, reply.Output) < 0) {
				t.Fatalf("%s: %+v", name, reply)
			}
		}
		if shown := plain(stderr); len(shown) > len(stderr) || out.said() == "" {
			t.Fatalf("shown as %q, and said %q", shown, out.said())
		}
	})
}
