package scripted

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
)

// Pipe attaches the host to a server's stdout and stdin.
func (h *Host) Pipe(stdout io.Reader, stdin io.Writer) {
	writing := make(chan struct{}, 1) // A fake clock runs on while this blocks, as it would not for a mutex.
	h.waiting = map[string]waiter{}
	h.send = func(_ context.Context, message Object) error {
		writing <- struct{}{}
		defer func() { <-writing }()
		return json.NewEncoder(stdin).Encode(message)
	}
	go func() {
		for lines := bufio.NewReader(stdout); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				break
			}
			h.receive(line)
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.ended = true
		for _, w := range h.waiting {
			w.reply <- noReply("the server has gone")
		}
	}()
}

// HTTP attaches the host to a Streamable HTTP endpoint.
func (h *Host) HTTP(url, token string) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024, DialContext: h.Dial}}
	var session atomic.Value
	h.waiting = map[string]waiter{}
	h.send = func(ctx context.Context, message Object) error {
		method, _ := message["method"].(string)
		if h.Version == Newer && message["id"] == nil {
			return nil // In this version, hanging up is what cancels.
		}
		body, _ := json.Marshal(message)
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
		if err != nil {
			return err
		}
		req.Header = Headers(h.Version, method)
		req.Header.Set("Authorization", "Bearer "+token)
		if id, ok := session.Load().(string); ok {
			req.Header.Set("Mcp-Session-Id", id)
		}
		resp, err := client.Do(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if id := resp.Header.Get("Mcp-Session-Id"); id != "" {
			session.Store(id)
		}
		return h.readResponse(resp, method != "" && message["id"] != nil)
	}
}

// Headers are those of a POST of the given method.
func Headers(version, method string) http.Header {
	header := http.Header{
		"Content-Type":         {"application/json"},
		"Accept":               {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {version},
	}
	if version == Newer {
		header.Set("Mcp-Method", method)
		if method == "tools/call" {
			header.Set("Mcp-Name", "reflect")
		}
	}
	return header
}

func (h *Host) readResponse(resp *http.Response, wantsReply bool) error {
	if resp.StatusCode >= 300 {
		body, _ := io.ReadAll(resp.Body)
		return fmt.Errorf("HTTP %d: %s", resp.StatusCode, body)
	}
	var last []byte
	for lines := bufio.NewReader(resp.Body); ; {
		line, err := lines.ReadBytes('\n')
		if data := bytes.TrimPrefix(line, []byte("data: ")); bytes.HasPrefix(data, []byte("{")) {
			last = data
			h.receive(data)
		}
		if err != nil {
			break
		}
	}
	var m Message
	if wantsReply && (json.Unmarshal(last, &m) != nil || m.Method != "") {
		return errors.New("the stream ended before the reply")
	}
	return nil
}
