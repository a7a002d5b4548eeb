package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/sandbox"
)

type sandboxSettings struct {
	Reproduce        bool          `setting:"" help:"Prove a review's findings by running a model's script in a sandbox. Needs Linux and bubblewrap."`
	ReproduceTimeout time.Duration `setting:"" default:"60s" help:"Time limit of each run of a script."`
	SandboxRead      []string      `setting:"" sep:"none" placeholder:"PATH" help:"Let scripts read this file or folder too. May be repeated."`
}

func (s sandboxSettings) apply(p *Process, engine *mirror.Engine) error {
	options := sandbox.Options{Limits: sandbox.DefaultLimits, Environ: p.Environ}
	options.Limits.Time = s.ReproduceTimeout
	for _, given := range s.SandboxRead {
		path := given
		if rest, ok := strings.CutPrefix(path, "~/"); ok { // No shell stands between a host's configuration and us.
			path = filepath.Join(p.Environ.Get("HOME"), rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(p.Dir, path)
		}
		if info, err := os.Stat(path); given == "" || err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			return usage("--sandbox-read: %q is not a file or folder", given)
		}
		options.Read = append(options.Read, path)
	}
	engine.Sandbox = mirror.Sandbox{Reproduce: s.Reproduce, Options: options}
	return nil
}

// checkSandbox gives doctor its line. Only under --reproduce is it a fault to have no sandbox.
func (s *settings) checkSandbox(ctx context.Context, p *Process, line func(status, name, outcome string), check func(name, outcome string, err error)) {
	found, err := sandbox.Check(ctx, p.Environ, cmp.Or(s.root(p), p.Dir))
	if err != nil && !s.Reproduce {
		line("skip", "sandbox", "only --reproduce needs one: "+err.Error())
		return
	}
	check("sandbox", found, err)
}
