package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/toby/mirror-mcp/internal/cli"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

const (
	token      = "a-token-of-some-length"
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}`
)

// serveHTTP returns the server's URL, and a function that signals it and waits for its exit.
func serveHTTP(t *testing.T, args ...string) (url string, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	logR, logW := io.Pipe()
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		defer logW.Close()
		status := cli.Run(ctx, cli.Process{Args: append([]string{"serve", "--http=127.0.0.1:0", "--token", token}, args...), Stderr: logW})
		testenv.Equal(t, "status", status, 0)
	}()
	stop = func() {
		cancel()
		<-exited
	}
	t.Cleanup(stop)
	return testenv.Await(t, logR, `http://\S+/mcp`), stop
}

func connect(t *testing.T, host *scripted.Host, url string) *scripted.Host {
	t.Helper()
	host.HTTP(url, token)
	if reply := host.Handshake(); reply.Error != nil {
		t.Fatal(reply.Error)
	}
	return host
}

func send(t *testing.T, method, url string, body io.Reader, change func(*http.Request)) (int, string) {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), method, url, body)
	req.Header = scripted.Headers(scripted.Older, "")
	req.Header.Set("Authorization", "Bearer "+token)
	if change != nil {
		change(req)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text)
}

func TestOnePathServesEveryVersion(t *testing.T) {
	url, _ := serveHTTP(t)
	each(t, scripted.Versions, func(t *testing.T, version string) {
		host := willing(version)
		host.Progress = true
		testenv.Validate(t, host)
		got := connect(t, host, url).Reflect(t.Context(), object{"question": "Q", "context": strings.Repeat("\n", 3<<20) + "."})
		testenv.Equal(t, "reflection", got.Reflection+got.Failure(), "It is sound.")
		testenv.Contains(t, string(host.Received("notifications/progress")[0].Params), "reflecting")
	})
}

func TestWhoIsTurnedAway(t *testing.T) {
	url, _ := serveHTTP(t)
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	for name, c := range map[string]struct {
		method string
		change func(*http.Request)
		want   int
	}{
		"no one":         {"POST", nil, 200},
		"own origin":     {"POST", header("Origin", strings.TrimSuffix(url, "/mcp")), 200},
		"no token":       {"POST", header("Authorization", ""), 401},
		"wrong token":    {"POST", header("Authorization", "Bearer "+token+"x"), 401},
		"wrong scheme":   {"POST", header("Authorization", "Basic "+token), 401},
		"other origin":   {"POST", header("Origin", "https://other.example"), 403},
		"its GET":        {"GET", header("Origin", "https://other.example"), 403},
		"opaque origin":  {"POST", header("Origin", "null"), 403},
		"rebound name":   {"POST", func(r *http.Request) { r.Host = "other.example" }, 403},
		"a lost session": {"POST", header("Mcp-Session-Id", "gone"), 404},
	} {
		status, _ := send(t, c.method, url, strings.NewReader(initialize), c.change)
		testenv.Equal(t, name, status, c.want)
	}
	status, body := send(t, "GET", strings.Replace(url, "/mcp", "/healthz", 1), nil, header("Authorization", ""))
	testenv.Equal(t, "health", fmt.Sprint(status, body), "200ok\n")
}

func TestAnOversizedBodyIsRefusedByName(t *testing.T) {
	url, _ := serveHTTP(t)
	huge := strings.Repeat(" ", 32<<20+1)
	for name, body := range map[string]io.Reader{"declared": strings.NewReader(huge), "chunked": io.MultiReader(strings.NewReader(huge))} {
		status, text := send(t, "POST", url, body, func(r *http.Request) { r.Header.Set("Expect", "100-continue") })
		testenv.Equal(t, name, status, 413)
		testenv.Contains(t, text, "32 MiB")
	}
	stillServes(t, connect(t, willing(scripted.Newer), url))
}

func TestSessionsAreBounded(t *testing.T) {
	url, _ := serveHTTP(t)
	for range 4096 {
		send(t, "POST", url, strings.NewReader(initialize), nil)
	}
	status, text := send(t, "POST", url, strings.NewReader(initialize), nil)
	testenv.Equal(t, "status", status, 503)
	testenv.Contains(t, text, "4096 sessions")
	stillServes(t, connect(t, willing(scripted.Newer), url))
}

func TestCancellingOverHTTPEndsTheModelCall(t *testing.T) {
	each(t, versions, func(t *testing.T, version string) {
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan struct{})
		api := testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) {
			cancel()
			scripted.Hangs(w, r)
			close(ended)
		})
		url, _ := serveHTTP(t, "--model=openai/m", "--base-url", api.URL, "--timeout=1h", "--deadline=1h")
		got := connect(t, &scripted.Host{Version: version}, url).Reflect(ctx, hello)
		testenv.Contains(t, got.Failure(), "cancelled")
		<-ended
	})
}

// held is a host whose sampling waits for release.
func held(t *testing.T, url string, calls int) (host *scripted.Host, release func() []scripted.Outcome) {
	var asked, done sync.WaitGroup
	gate := make(chan struct{})
	host = connect(t, &scripted.Host{Version: scripted.Older, Sample: func(s scripted.Sampling) any {
		asked.Done()
		<-gate
		return scripted.Says(s.SystemPrompt)
	}}, url)
	outcomes := make([]scripted.Outcome, calls)
	asked.Add(calls)
	for i := range calls {
		done.Go(func() {
			outcomes[i] = host.Reflect(t.Context(), object{"question": "Q", "system_prompt": fmt.Sprint(i)})
		})
	}
	asked.Wait()
	return host, func() []scripted.Outcome {
		close(gate)
		done.Wait()
		return outcomes
	}
}

func TestAFullServerRefusesNewCallsAndFinishesTheRest(t *testing.T) {
	url, _ := serveHTTP(t)
	host, release := held(t, url, 1024)
	testenv.Contains(t, host.Reflect(t.Context(), hello).Failure(), "HTTP 429", "1024")
	for i, got := range release() {
		testenv.Equal(t, "its own reply", got.Reflection+got.Failure(), fmt.Sprint(i))
	}
}

func TestStoppingLetsCallsInFlightFinish(t *testing.T) {
	url, stop := serveHTTP(t)
	host, release := held(t, url, 1)
	go stop()
	for status := 200; status == 200; {
		status, _ = send(t, "GET", strings.Replace(url, "/mcp", "/healthz", 1), nil, nil)
	}
	testenv.Contains(t, host.Reflect(t.Context(), hello).Failure(), "HTTP 503", "stopping")
	testenv.Equal(t, "reflection", release()[0].Reflection, "0")
}
