// Package api reaches models over HTTP. Each API has a file of its own.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/proc"
)

var dialects = map[string]dialect{
	"openai":     openAI,
	"openrouter": openRouter,
	"anthropic":  anthropic,
	"gemini":     gemini,
	"ollama":     ollama,
}

// Kinds returns the APIs' names.
func Kinds() []string { return slices.Sorted(maps.Keys(dialects)) }

// Configured reports whether the environment has a key or an address for an API.
func Configured(kind string, environ proc.Environ) bool {
	d := dialects[kind]
	return environ.Get(append([]string{d.addressVar}, d.keyVars...)...) != ""
}

// Options are the operator's settings.
type Options struct {
	Environ proc.Environ
	// BaseURL, if set, replaces the API's address.
	BaseURL string
	// Concurrency is how many connections to keep.
	Concurrency int
	// ReasoningTokens is added to a budget for the model's thinking.
	ReasoningTokens int
}

// New returns a model of the API of one of the [Kinds].
func New(kind, modelName string, opts Options) (model.Model, error) {
	return newAPI(dialects[kind], modelName, opts)
}

// A dialect is what one HTTP API does its own way.
type dialect struct {
	// address is the provider's own, the only one that needs a key.
	address    string
	addressVar string
	// keyVars name the variables that may hold the key, the preferred first.
	keyVars        []string
	maxTemperature float64
	// defaultPort, if set, goes with an address that has no scheme.
	defaultPort string

	// path turns the path that the user wrote, less a trailing slash, into the endpoint's.
	path      func(base string, r request) string
	authorize func(header http.Header, key string, environ proc.Environ)
	encode    func(r request) any
	// decode reads a body that holds no error.
	decode func(body []byte) (completion, error)
}

// A completion is a reply, why it ended, and whether the model thought before it.
type completion struct {
	model.Reply
	ending  string
	thought bool
}

// An api is a model behind a dialect.
type api struct {
	dialect
	Options
	model   string
	base    *url.URL
	key     string
	client  *http.Client
	learned atomic.Uint32 // of quirk
	// outputLimit is the most tokens that it has said a request may ask for, or 0.
	outputLimit atomic.Int64
}

func newAPI(d dialect, modelName string, opts Options) (*api, error) {
	base, err := parseAddress(cmp.Or(opts.BaseURL, opts.Environ.Get(d.addressVar), d.address), d.defaultPort)
	if err != nil {
		setting := "--base-url"
		if opts.BaseURL == "" {
			setting = d.addressVar
		}
		return nil, fmt.Errorf("%s is not an address; write it like %s", setting, d.address)
	}
	a := &api{dialect: d, Options: opts, model: modelName, base: base, key: opts.Environ.Get(d.keyVars...), client: newClient(opts.Concurrency)}
	if strings.HasSuffix(strings.TrimRight(base.Path, "/"), "/responses") {
		a.learned.Store(uint32(responsesOnly))
	}
	return a, nil
}

func (a *api) endpoint(r request) *url.URL {
	endpoint := *a.base
	endpoint.Path = a.path(strings.TrimRight(endpoint.Path, "/"), r)
	return &endpoint
}

func (a *api) Complete(ctx context.Context, p model.Prompt) (model.Reply, error) {
	if a.key == "" && a.address == "https://"+a.base.Hostname() {
		return model.Reply{}, failure.New(a.keyNames()+" is not set", "add it to this server's env in your host")
	}
	var (
		quirks  = quirk(a.learned.Load())
		ceiling = int(a.outputLimit.Load())
		spent   model.Usage
		// ranOut is the reply whose budget, ranOutAt, went on thinking.
		ranOut   model.Reply
		ranOutAt int
		// misplaced is the error at the first of two addresses.
		misplaced error
	)
	for {
		r, warnings := a.prepare(p, quirks, ceiling)
		c, err := a.send(ctx, r)
		if rejected, ok := errors.AsType[*statusError](err); ok {
			switch q := a.quirkBehind(rejected, r); {
			case q != 0:
				if quirks |= q; q == versionedPath && rejected.status != http.StatusNotFound && rejected.status/100 != 2 {
					misplaced = err
				}
				continue
			case misplaced != nil && rejected.status == http.StatusNotFound:
				return model.Reply{}, misplaced
			case rejected.wantsLess():
				if ceiling = fewerTokens(r, rejected); ceiling > 0 && ceiling == rejected.statedLimit() {
					a.outputLimit.Store(int64(ceiling))
				}
				if ceiling > ranOutAt {
					continue
				}
				if ranOutAt > 0 {
					return noRoomToThink(ranOut, rejected)
				}
			case rejected.isVague() && ranOutAt == 0 && r.maxTokens > p.Budget(): // It may be the room for thinking that it objects to.
				ceiling = p.Budget()
				continue
			}
		}
		if err != nil {
			return model.Reply{}, err
		}
		if c.thoughtAtLength(p) {
			quirks |= thinksAtLength
		}
		spent.Add(c.Usage)
		c.Usage, c.Model, c.Warnings = spent, cmp.Or(c.Model, a.model), warnings
		if c.ranOutThinking(p) && a.ReasoningTokens > 0 {
			if quirks |= ranOutThinking; a.tokens(p, quirks, ceiling) > r.maxTokens {
				ranOut, ranOutAt = c.Reply, r.maxTokens
				continue
			}
		}
		// Only now is it known that the changes were the cure.
		a.learned.Or(uint32(quirks))
		return c.Reply, nil
	}
}

// keyNames leaves out ANTHROPIC_AUTH_TOKEN, which is for gateways.
func (a *api) keyNames() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(a.keyVars), func(name string) bool { return name == anthropicToken && a.key == "" }), " or ")
}
