package server_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestStateIsSealed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host, stranger := willing(scripted.Newer), willing(scripted.Newer)
		testenv.Serve(t, host)
		testenv.Serve(t, stranger)
		first := host.Call(t.Context(), hello, "", nil)
		testenv.Lacks(t, string(first.Raw), `"content":null`)
		state, responses := first.RequestState, host.Respond(first)

		for name, got := range map[string]scripted.ToolResult{
			"forged":        host.Call(t.Context(), hello, "e30", responses),
			"not base64":    host.Call(t.Context(), hello, "!", responses),
			"cut":           host.Call(t.Context(), hello, state[4:], responses),
			"borrowed":      host.Call(t.Context(), object{"question": "Another?"}, state, responses),
			"other setting": host.Call(t.Context(), object{"question": hello["question"], "depth": 2}, state, responses),
			"other process": stranger.Call(t.Context(), hello, state, responses),
		} {
			testenv.Equal(t, name, got.Outcome().Error, "invalid requestState")
		}
		time.Sleep(29 * time.Minute)
		got := host.Call(t.Context(), hello, state, responses).Outcome()
		testenv.Equal(t, "in time", got.Reflection, "It is sound.")
		testenv.Equal(t, "time across round trips", got.Metadata.ReflectionTimeMS, 29*60_000)
		time.Sleep(2 * time.Minute)
		testenv.Equal(t, "late", host.Call(t.Context(), hello, state, responses).Outcome().Error, "expired requestState")
		stillServes(t, host)
	})
}

func TestResponsesThatWereNotAskedForAreIgnored(t *testing.T) {
	host := willing(scripted.Newer)
	testenv.Serve(t, host)
	first := host.Call(t.Context(), hello, "", nil)
	testenv.Equal(t, "result", host.Call(t.Context(), hello, "", host.Respond(first)).ResultType, "input_required")
}

func TestOnlyAMissingResponseIsAskedForAgain(t *testing.T) {
	host := &scripted.Host{Version: scripted.Newer, Sample: firstThenSound(nil)}
	testenv.Serve(t, host)
	got := host.Reflect(t.Context(), object{"question": "Q", "strategy": "calibrate"})
	testenv.Equal(t, "rounds, requests and calls", [3]int{got.Rounds, len(host.Sampled()), got.Metadata.ModelCalls}, [3]int{2, 6, 5})
}

func TestAHostThatNeverRespondsIsAskedNineTimes(t *testing.T) {
	host := &scripted.Host{Version: scripted.Newer, Sample: scripted.Always(nil)}
	testenv.Serve(t, host)
	got := host.Reflect(t.Context(), hello)
	testenv.Equal(t, "rounds", got.Rounds, 9)
	testenv.Contains(t, got.Failure(), "9 rounds")
}

func TestAReplicaKeepsTheFirstRoundsSettings(t *testing.T) {
	one, other := willing(scripted.Newer), willing(scripted.Newer)
	one.Sample = scripted.Always(scripted.Says("Hm.\nNEXT QUESTION: Why?"))
	testenv.Serve(t, one, "--state-key=shared", "--max-tokens=111")
	testenv.Serve(t, other, "--state-key=shared", "--max-tokens=222")
	arguments := object{"question": "Q", "depth": 2, "colour": "red"}
	first := one.Call(t.Context(), arguments, "", nil)
	second := other.Call(t.Context(), arguments, first.RequestState, one.Respond(first))
	got := one.Call(t.Context(), arguments, second.RequestState, other.Respond(second)).Outcome()
	testenv.Equal(t, "max tokens", other.Sampled()[0].MaxTokens, 111)
	testenv.Equal(t, "result", got.Reflection, "Hm.\n\nFollow-up: Why?\n\nIt is sound.")
	testenv.Equal(t, "warnings", got.Warnings(), `unknown arguments were ignored: "colour"`)
}

func TestAReplayedLastRoundIsStoredOnce(t *testing.T) {
	store := t.TempDir()
	host := willing(scripted.Newer)
	testenv.Serve(t, host, "--store", store)
	first := host.Call(t.Context(), hello, "", nil)
	a := host.Call(t.Context(), hello, first.RequestState, host.Respond(first)).Outcome()
	b := host.Call(t.Context(), hello, first.RequestState, host.Respond(first)).Outcome()
	testenv.Equal(t, "thread", b.Metadata.ThreadID, a.Metadata.ThreadID)
	testenv.Contains(t, testenv.Run(t, "", "threads", "list", "--store", store).Stdout, "turns: 1 ")
}

func TestLargeCallsAreSpreadOverRounds(t *testing.T) {
	host := &scripted.Host{Version: scripted.Newer, Sample: scripted.Always(scripted.Says("FINAL: 4"))}
	testenv.Start(t, host)
	host.Observe = func(data []byte, _ string) {
		if len(data) > 12<<20 {
			t.Errorf("a result of %d bytes", len(data))
		}
	}
	got := host.Reflect(t.Context(), object{"question": "Q", "strategy": "calibrate", "context": strings.Repeat("x", 3<<20)})
	testenv.Equal(t, "rounds and calls", [2]int{got.Rounds, got.Metadata.ModelCalls}, [2]int{2, 5})

	// In JSON, each of these takes six bytes.
	got = host.Reflect(t.Context(), object{"question": "Q", "context": strings.Repeat("\x01", 2<<20)})
	testenv.Contains(t, got.Failure(), "12 MiB")
}

func TestASessionThatBeganInAnOlderVersionStaysInIt(t *testing.T) {
	host := willing(scripted.Older)
	testenv.Serve(t, host)
	host.Version, host.Observe = scripted.Newer, nil
	got := host.Reflect(t.Context(), hello)
	testenv.Equal(t, "result and round trips", [2]any{got.Reflection + got.Failure(), got.Rounds}, [2]any{"It is sound.", 0})
}
