package api

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/source/received"
)

const (
	maxAttempts  = 3
	firstBackoff = 500 * time.Millisecond
	// maxRetryAfter is the longest wait worth making before the next source.
	maxRetryAfter = time.Minute

	errBroken failure.Kind = "broken connection"
)

var errRedirect = failure.New("redirected to another host", "the key and the text were not sent there; if that host is right, set --base-url to it")

func newClient(concurrency int) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone() // It honours the proxy variables.
	transport.MaxIdleConnsPerHost = concurrency
	return &http.Client{
		Transport: transport,
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
				return errRedirect
			}
			if len(via) > 3 {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// send makes one model call, trying again while the trouble looks passing.
func (a *api) send(ctx context.Context, r request) (completion, error) {
	for attempt := 1; ; attempt++ {
		c, err := a.post(ctx, r)
		wait, again := backoff(ctx, err, attempt)
		if !again {
			return c, err
		}
		select {
		case <-ctx.Done():
			return c, err
		case <-time.After(wait):
		}
	}
}

// backoff says whether to try again after err, and how long to wait first.
func backoff(ctx context.Context, err error, attempt int) (wait time.Duration, again bool) {
	wait = firstBackoff << (attempt - 1)
	wait = wait/2 + rand.N(wait/2)
	again = errors.Is(err, errBroken)
	if e, ok := errors.AsType[*statusError](err); ok {
		wait, again = max(wait, e.retryAfter), e.passing()
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= wait {
		return 0, false
	}
	return wait, again && attempt < maxAttempts && wait <= maxRetryAfter
}

func (a *api) post(ctx context.Context, r request) (completion, error) {
	frame, err := json.Marshal(a.encode(r))
	if err != nil {
		return completion{}, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, a.endpoint(r).String(), r.body(frame))
	if err != nil {
		return completion{}, a.unreachable(r, err)
	}
	req.ContentLength, _ = io.Copy(io.Discard, r.body(frame))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(r.body(frame)), nil }
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "mirror-mcp")
	a.authorize(req.Header, a.key, a.Environ)

	resp, err := a.client.Do(req)
	if err != nil {
		return completion{}, a.unreachable(r, err)
	}
	defer resp.Body.Close()
	if resp.ContentLength > model.MaxMessageBytes {
		return completion{}, received.ErrOversized
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, model.MaxMessageBytes+1))
	if err != nil {
		return completion{}, a.unreachable(r, err)
	}
	if len(data) > model.MaxMessageBytes {
		return completion{}, received.ErrOversized
	}
	return a.read(r, resp.StatusCode, resp.Header, data)
}

// read turns whatever the endpoint sent into a completion or an error.
func (a *api) read(r request, status int, header http.Header, body []byte) (completion, error) {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if e := a.errorIn(r, status, header, lastEvent(body)); e != nil {
		return completion{}, e
	}
	c, err := a.decode(body)
	if _, known := errors.AsType[*failure.Failure](err); err != nil && !known {
		return c, &statusError{status: status, foreign: true,
			Failure: failure.New("the reply is not this API's JSON", "check the address, %s; it sent: %s", a.where(r), received.Excerpt(body))}
	}
	if err == nil {
		c.Reply, err = received.Ended(c.Reply, c.ending)
	}
	if err == nil && c.thought && !c.Truncated && strings.TrimSpace(c.Text) == "" {
		err = failure.New("the model's whole reply came as reasoning",
			"its server's reasoning parser took the answer for thinking; turn that parser off, or use the one for this model")
	}
	return c, err
}

func (a *api) unreachable(r request, err error) error {
	if errors.Is(err, errRedirect) {
		return errRedirect
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err // The URL around it may hold a secret.
	}
	failure := failure.New("the connection failed", "check that a server runs at %s: %v", a.where(r), err)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return failure
	}
	return failure.Because(errBroken)
}

// where is the endpoint without a password or a query.
func (a *api) where(r request) string {
	endpoint := a.endpoint(r)
	return endpoint.Scheme + "://" + endpoint.Host + endpoint.Path
}

func noAnswer(what string) error {
	return failure.New("the reply holds no "+what, "try again, or use another model")
}

func bearer(header http.Header, key string, _ proc.Environ) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}
