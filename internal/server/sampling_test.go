package server_test

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func withContent(content any) object {
	result := scripted.Says("")
	result["content"] = content
	return result
}

// firstThenSound gives one result, and is willing from then on.
func firstThenSound(first any) func(scripted.Sampling) any {
	var calls atomic.Int32
	return func(scripted.Sampling) any {
		if calls.Add(1) == 1 {
			return first
		}
		return scripted.Says("It is sound.")
	}
}

func TestABadReplyIsAFailureAndGoesNowhereElse(t *testing.T) {
	refused := scripted.Says("I cannot help.")
	refused["stopReason"] = "refusal"
	failed := scripted.Says("Quota exceeded.")
	failed["stopReason"] = "error"
	for want, reply := range map[string]any{
		"was declined approve it":     &scripted.Error{Code: -1, Message: "no"},
		"reply was empty try again":   scripted.Says(" \n"),
		"empty try again, raise":      scripted.Says("<think>hm</think>"),
		"holds no text choose a text": withContent(object{"type": "image", "data": "AA==", "mimeType": "image/png"}),
		"failed in mid-reply":         failed,
		"refused reword":              refused,
	} {
		t.Run(want, func(t *testing.T) {
			each(t, versions, func(t *testing.T, version string) {
				api := testenv.Endpoint(t, scripted.Chats("elsewhere"))
				host := &scripted.Host{Version: version, Sample: firstThenSound(reply)}
				testenv.Serve(t, host, "--model=host,openai/m,guided", "--base-url", api.URL)
				testenv.Contains(t, host.Reflect(t.Context(), hello).Failure(), want)
				testenv.Equal(t, "API requests", len(api.Requests()), 0)
				stillServes(t, host)
			})
		})
	}
}

func TestAHostsErrorIsTheResult(t *testing.T) {
	for message, want := range map[string]string{"quota spent": "sampling failed", "The user rejected it": "declined"} {
		host := &scripted.Host{Version: scripted.Older, Sample: firstThenSound(&scripted.Error{Code: -32603, Message: message})}
		testenv.Serve(t, host)
		testenv.Contains(t, host.Reflect(t.Context(), hello).Failure(), want)
	}
}

func TestAReplyOfSeveralBlocksIsJoined(t *testing.T) {
	each(t, versions, func(t *testing.T, version string) {
		blocks := []object{{"type": "text", "text": "One."}, {"type": "text", "text": "Two."}}
		host := &scripted.Host{Version: version, Sample: scripted.Always(withContent(blocks))}
		testenv.Serve(t, host)
		testenv.Equal(t, "reflection", host.Reflect(t.Context(), hello).Reflection, "One.\nTwo.")
	})
}

func TestAHostWithoutSamplingIsNotAsked(t *testing.T) {
	each(t, scripted.Versions, func(t *testing.T, version string) {
		host := &scripted.Host{Version: version, Name: "codex-mcp-client"}
		testenv.Serve(t, host)
		got := host.Reflect(t.Context(), hello)
		testenv.Equal(t, "source", got.Metadata.Source, "guided")
		testenv.Equal(t, "requests", len(host.Received("sampling/createMessage"))+got.Rounds, 0)
		testenv.Equal(t, "warnings", got.Warnings(), "self: codex is not on PATH; add its folder to this server's PATH, or name another source in --model\nno model was consulted; for a real second opinion, start mirror-mcp with --model cli/codex")
	})
}

func TestMethodNotFoundPassesOn(t *testing.T) {
	api := testenv.Endpoint(t, scripted.Chats("From the API."))
	host := &scripted.Host{Version: scripted.Older, Sample: scripted.Always(&scripted.Error{Code: -32601, Message: "no such method"})}
	testenv.Serve(t, host, "--model=host,openai/m", "--base-url", api.URL)
	got := host.Reflect(t.Context(), hello)
	testenv.Equal(t, "result", got.Reflection+got.Warnings(), "From the API.")
}

func TestASilentHostPassesOnlyToGuided(t *testing.T) {
	api := testenv.Endpoint(t, scripted.Chats("elsewhere"))
	synctest.Test(t, func(t *testing.T) {
		host := &scripted.Host{Version: scripted.Older, Sample: scripted.Always(nil), Progress: true}
		testenv.Serve(t, host, "--model=host,openai/m,guided", "--base-url", api.URL, "--timeout=61s")
		got := host.Reflect(t.Context(), hello)
		synctest.Wait()
		testenv.Equal(t, "source", got.Metadata.Source, "guided")
		testenv.Equal(t, "time", got.Metadata.ReflectionTimeMS, 61_000)
		testenv.Contains(t, got.Warnings(), "no reply within 1m1s")
		testenv.Equal(t, "cancellations sent", len(host.Received("notifications/cancelled")), 1)

		time.Sleep(time.Minute)
		progress := host.Received("notifications/progress")
		testenv.Equal(t, "progress, every 5 s until the result", len(progress), 13)
		for i, note := range progress {
			var p struct {
				Progress int
				Message  string
			}
			_ = json.Unmarshal(note.Params, &p)
			testenv.Equal(t, "progress", [2]any{p.Progress, p.Message}, [2]any{i + 1, "reflecting"})
		}
	})
	testenv.Equal(t, "API requests", len(api.Requests()), 0)
}

func TestASilentHostAloneIsAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := &scripted.Host{Version: scripted.Older, Sample: firstThenSound(nil)}
		testenv.Serve(t, host, "--model=host")
		testenv.Contains(t, host.Reflect(t.Context(), hello).Failure(), "no reply within 2m0s", "--timeout")
		testenv.Equal(t, "progress without a token", len(host.Received("notifications/progress")), 0)
		stillServes(t, host)
	})
}

func TestCancellingACallCancelsItsSampling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := &scripted.Host{Version: scripted.Older, Sample: firstThenSound(nil)}
		testenv.Serve(t, host)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		host.Reflect(ctx, hello)
		synctest.Wait()
		testenv.Contains(t, string(host.Received("notifications/cancelled")[0].Params),
			`"requestId":`+string(host.Received("sampling/createMessage")[0].ID))
		testenv.Equal(t, "replies to the cancelled call", len(host.Received("")), 0)
		stillServes(t, host)
	})
}

func TestCallsPastTheLimitAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := &scripted.Host{Version: scripted.Older, Sample: scripted.Always(nil)}
		testenv.Start(t, host)
		host.Observe = nil // For speed.
		host.Handshake()
		for range 1024 {
			go host.Reflect(t.Context(), hello)
		}
		synctest.Wait()
		testenv.Contains(t, host.Reflect(t.Context(), hello).Failure(), "too many calls", "1024")
		time.Sleep(3 * time.Minute)
		testenv.Equal(t, "source once they have ended", host.Reflect(t.Context(), hello).Metadata.Source, "guided")
	})
}
