package source

import (
	"context"
	"slices"
	"time"

	"github.com/toby/mirror-mcp/internal/model"
)

const (
	// minCachedTokens is the most that any provider asks of a text before it will cache it.
	// Below it, the wait for a first reply would buy little or nothing.
	minCachedTokens = 4096
	// cacheWait is time enough for a provider to read a prompt, after which a slow model's reply is not worth waiting for.
	cacheWait = 10 * time.Second
)

// caching has an API keep the long text that calls share, in one round or over several. A provider
// can serve it only once it has begun to answer one call, so that call goes first, and the others follow.
type caching struct {
	source model.Source
	// kept are the texts that this reflection has had cached.
	kept []model.Text
}

func (c *caching) Ask(ctx context.Context, prompts []model.Prompt) model.Round {
	prompts = slices.Clone(prompts)
	for i := range prompts {
		p := &prompts[i]
		same := func(shared model.Text) bool { return slices.Equal(shared, p.Shared) }
		if slices.ContainsFunc(c.kept, same) {
			p.Cache = true
			continue
		}
		var followers []*model.Prompt
		for j := i + 1; j < len(prompts); j++ {
			if same(prompts[j].Shared) {
				followers = append(followers, &prompts[j])
			}
		}
		if p.Cache = (p.Cache || followers != nil) && p.Shared.Tokens() >= minCachedTokens; p.Cache {
			c.kept = append(c.kept, p.Shared)
			for _, follower := range followers {
				follower.After = model.Wait{ID: p.ID, AtMost: cacheWait}
			}
		}
	}
	return c.source.Ask(ctx, prompts)
}
