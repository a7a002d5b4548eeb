package server_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

const busy = "256 MiB; try again shortly"

// large counts as 4 MB, but is quick: a blank context is not sent on.
var large = object{"question": "Q", "context": strings.Repeat(" ", 4e6)}

// offer makes calls at once. Its result waits for them, and counts those that were answered.
// Each of the others must have been told to try again.
func offer(t *testing.T, host *scripted.Host, n int, arguments object) (answered func() int) {
	var calls sync.WaitGroup
	var count atomic.Int32
	for range n {
		calls.Go(func() {
			if got := host.Reflect(t.Context(), arguments); got.Failure() == "" {
				count.Add(1)
			} else {
				testenv.Contains(t, got.Failure(), busy)
			}
		})
	}
	return func() int {
		calls.Wait()
		return int(count.Load())
	}
}

// slow returns a host whose model takes so long, and the count of its requests.
func slow(wait time.Duration, reply string) (*scripted.Host, *atomic.Int32) {
	var asked atomic.Int32
	return &scripted.Host{Version: scripted.Older, Forget: true, Sample: func(scripted.Sampling) any {
		asked.Add(1)
		time.Sleep(wait)
		return scripted.Says(reply)
	}}, &asked
}

func TestLongTextsArriveUnaltered(t *testing.T) {
	text := strings.Repeat("<a href=\"\\u0041\">é\u2028\x01😀 &\t", 2000) + "."
	url, _ := serveHTTP(t)
	each(t, versions, func(t *testing.T, version string) {
		onStdio, onHTTP := willing(version), willing(version)
		for _, host := range []*scripted.Host{onStdio, onHTTP} {
			host.Sample = scripted.Always(scripted.Says("R" + text))
		}
		testenv.Serve(t, onStdio)
		for _, host := range []*scripted.Host{onStdio, connect(t, onHTTP, url)} {
			got := host.Reflect(t.Context(), object{"question": "Q", "context": "C" + text, "system_prompt": "S" + text})
			testenv.Contains(t, host.Sampled()[0].Text(), "C"+text)
			testenv.Equal(t, "system prompt and reflection", host.Sampled()[0].SystemPrompt == "S"+text && got.Reflection == "R"+text, true)
			testenv.Equal(t, "structured content", string(got.Last.StructuredContent) == got.Last.Content[0].Text, true)
		}
	})
}

func TestStateDoesNotCarryTheCallersText(t *testing.T) {
	host := willing(scripted.Newer)
	testenv.Serve(t, host)
	text := strings.Repeat("x", 100_000)
	first := host.Call(t.Context(), object{"question": text, "context": text, "system_prompt": text}, "", nil)
	if size := len(first.RequestState); size == 0 || size > 2000 {
		t.Errorf("a state of %d bytes", size)
	}
}

func TestOnStdioACallWithNoRoomIsToldToTryAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host, asked := slow(time.Minute, "It is sound.")
		testenv.Serve(t, host)
		host.Observe = nil
		var offers []func() int
		for range 17 { // One at a time, since a call weighs more until its arguments are read.
			offers = append(offers, offer(t, host, 1, large))
			synctest.Wait()
		}
		testenv.Equal(t, "calls taken", asked.Load(), 16)

		// Small messages still pass, and a refusal is a valid result in every protocol version.
		start := time.Now()
		testenv.Equal(t, "ping", string(host.Request(t.Context(), "ping", nil).Result), "{}")
		host.Version = scripted.Newer
		testenv.Validate(t, host)
		testenv.Contains(t, host.Reflect(t.Context(), large).Details, busy)
		host.Version, host.Observe = scripted.Older, nil
		testenv.Equal(t, "wait", time.Since(start), 0)
		stillServes(t, host)

		for i, answered := range offers {
			testenv.Equal(t, fmt.Sprint("call ", i, " answered"), answered() == 1, i < 16)
		}
		testenv.Equal(t, "answered afterwards", offer(t, host, 1, large)(), 1)
	})
}

func TestOverHTTPABodyWaitsForRoom(t *testing.T) {
	for wait, want := range map[time.Duration]int{20 * time.Second: 17, 40 * time.Second: 16} {
		onFakeClock(t, func(t *testing.T, first *scripted.Host, _ func()) {
			host, _ := slow(wait, strings.Repeat("A reply that is not small. ", 1000))
			host.Dial = first.Dial
			testenv.Equal(t, fmt.Sprint("answered by a model that takes ", wait), offer(t, connect(t, host, "http://localhost/mcp"), 17, large)(), want)
		})
	}
}

func TestFilesWaitForRoom(t *testing.T) {
	repo := testenv.NewRepo(t).Write("a.txt", strings.Repeat(strings.Repeat("x", 999)+"\n", 4000))
	review := object{"question": "Q", "strategy": "review", "files": "a.txt"}
	for wait, want := range map[time.Duration]int{20 * time.Second: 10, 40 * time.Second: 8} {
		synctest.Test(t, func(t *testing.T) {
			host, asked := slow(wait, `{"findings": []}`)
			testenv.Serve(t, host, "--root", repo.Dir, "--part-size=2KB")
			host.Observe = nil
			answered := offer(t, host, 10, review)
			synctest.Wait()
			testenv.Equal(t, "reviews under way", asked.Load()/12, 8)
			testenv.Equal(t, fmt.Sprint("answered by a model that takes ", wait), answered(), want)
		})
	}
}

func TestRepliesCount(t *testing.T) {
	host := &scripted.Host{Version: scripted.Older, Forget: true, Sample: scripted.Always(scripted.Says(strings.Repeat("x", 11<<20)))}
	testenv.Serve(t, host)
	host.Observe = nil
	testenv.Contains(t, host.Reflect(t.Context(), object{"question": "Q", "strategy": "calibrate"}).Failure(), busy)
	testenv.Equal(t, "one such reply", len(host.Reflect(t.Context(), hello).Reflection), 11<<20)
}

func TestAFloodOfValuesIsRefusedByName(t *testing.T) {
	flood := make([]int, 100_001)
	names := object{}
	for i := range flood {
		names[fmt.Sprint(i)] = 0
	}
	url, _ := serveHTTP(t)
	onStdio := willing(scripted.Older)
	testenv.Serve(t, onStdio)
	for _, host := range []*scripted.Host{onStdio, connect(t, willing(scripted.Older), url)} {
		testenv.Contains(t, host.Request(t.Context(), "ping", object{"_meta": object{"x": flood}}).Error.Message, "100,000 values")
		testenv.Contains(t, host.Reflect(t.Context(), names).Failure(), "100,000")
		testenv.Contains(t, host.Reflect(t.Context(), object{"question": "Q", "files": make([]string, len(flood))}).Failure(), "invalid files")
		testenv.Equal(t, "as context", host.Reflect(t.Context(), object{"question": "Q", "context": flood}).Reflection, "It is sound.")
	}
}

func TestBytesCountAsTheyGrow(t *testing.T) {
	for _, params := range []string{`{"arguments":{"x":"` + strings.Repeat("\xff", 11<<20) + `"}}`, `{"name":"` + strings.Repeat("\x7f", 6<<20) + `"}`} {
		replies := exchange(t, scripted.Older, `{"jsonrpc":"2.0","id":"a","method":"tools/call","params":`+params+`}`)
		testenv.Contains(t, replies[0].Error.Message, "32 MiB")
	}
}

func TestAnHTTPClientThatStopsReadingIsCutOff(t *testing.T) {
	onFakeClock(t, func(t *testing.T, host *scripted.Host, _ func()) {
		conn, _ := host.Dial(t.Context(), "", "")
		fmt.Fprint(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{}")
		time.Sleep(61 * time.Second)
		n, err := conn.Read(make([]byte, 1))
		testenv.Equal(t, "read", fmt.Sprint(n, err), fmt.Sprint(0, io.EOF))
	})
}

func TestACancelledCallGivesItsRoomBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := &scripted.Host{Version: scripted.Older, Forget: true, Sample: scripted.Always(nil)}
		testenv.Serve(t, host)
		host.Observe = nil
		for range 17 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			testenv.Contains(t, host.Reflect(ctx, large).Failure(), "cancelled")
			cancel()
			synctest.Wait()
		}
	})
}
