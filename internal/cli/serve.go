package cli

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"runtime/debug"

	"github.com/toby/mirror-mcp/internal/server"
)

// minSecret is the length under which a token or a state key could be guessed.
const minSecret = 16

// memoryLimit keeps the process under 512 MiB. The budget bounds what is in
// use, but the collector would let garbage come to as much again.
const memoryLimit = 400 << 20

type serveCommand struct {
	HTTP     string `setting:"" name:"http" placeholder:"ADDR" help:"Serve Streamable HTTP at this address, such as 127.0.0.1:8080."`
	Token    string `setting:"" placeholder:"SECRET" help:"The bearer token that HTTP clients must send. Required beyond loopback."`
	StateKey string `setting:"" placeholder:"SECRET" help:"The secret that seals requestState. Replicas share it."`
}

func (c *serveCommand) Run(ctx context.Context, p *Process, s *settings) error {
	if p.Environ.Get("GOMEMLIMIT") == "" {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(memoryLimit))
	}
	log := newLogQueue(p.Stderr)
	defer log.close()
	queued := *p
	queued.Stderr = log
	engine, err := s.engine(&queued)
	if err != nil {
		return err
	}
	for flag, secret := range map[string]string{"--token": c.Token, "--state-key": c.StateKey} {
		if secret != "" && len(secret) < minSecret {
			engine.Log.Warn("short enough to guess; make one with: openssl rand -hex 32", "setting", flag)
		}
	}
	workspace := s.workspace(p, false)
	if c.HTTP != "" { // The clients are elsewhere.
		workspace.Offered, workspace.WorkingDir = nil, ""
		engine.History.InRepository = false
	}
	srv := server.New(engine, server.Options{Version: p.Version, Timeout: s.Timeout, StateKey: c.StateKey, Workspace: workspace})
	if c.HTTP == "" {
		if isTerminal(p.Stdin) {
			fmt.Fprintln(p.Stderr, `mirror-mcp: waiting for an MCP host on stdin; by hand, try mirror-mcp reflect "QUESTION" or --help`)
		}
		return srv.ServeStdio(ctx, p.Stdin, p.Stdout)
	}

	host, _, err := net.SplitHostPort(c.HTTP)
	if err != nil {
		return usage("--http takes HOST:PORT, such as 127.0.0.1:8080")
	}
	if ip, _ := netip.ParseAddr(host); c.Token == "" && host != "localhost" && !ip.IsLoopback() {
		return usage("--http %s is reachable beyond loopback, so it needs --token; or listen on 127.0.0.1", c.HTTP)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.HTTP)
	if err != nil {
		return fmt.Errorf("%w; choose another address for --http", err)
	}
	engine.Log.Info("listening", "url", "http://"+listener.Addr().String()+"/mcp")
	return srv.ServeStreamable(ctx, listener, c.Token)
}
