package source_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// A fake clock stands still while a socket is read, so this model is slow by asking for waits: two minutes a call.
func slowEndpoint(t *testing.T) *scripted.Endpoint {
	var requests atomic.Int32
	return testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) {
		if requests.Add(1)%3 != 0 {
			scripted.Sends(429, "", "Retry-After", "60")(w, r)
			return
		}
		scripted.Chats(fmt.Sprintf("Hm.\nNEXT QUESTION: Why %d?", requests.Load()))(w, r)
	})
}

func TestOnlyTheServerHasADeadlineOfItsOwn(t *testing.T) {
	args := func() []string { return []string{"--model=openai/m", "--base-url", slowEndpoint(t).URL} }
	unbounded, bounded, served := args(), args(), args()
	synctest.Test(t, func(t *testing.T) {
		command := func(args ...string) scripted.Outcome {
			return testenv.Run(t, "", append([]string{"reflect", "Q", "--json", "--depth=3"}, args...)...).Outcome()
		}
		got := command(unbounded...).Metadata
		testenv.Equal(t, "a command's calls and time", [2]int{got.ModelCalls, got.ReflectionTimeMS}, [2]int{3, int(6 * time.Minute / time.Millisecond)})
		testenv.Equal(t, "its calls under --deadline", command(append(bounded, "--deadline=3m")...).Metadata.ModelCalls, 1)

		host := &scripted.Host{Version: scripted.Older}
		testenv.Serve(t, host, served...)
		testenv.Equal(t, "the server's calls", host.Reflect(t.Context(), object{"question": "Q", "depth": 3}).Metadata.ModelCalls, 2)
	})
}
