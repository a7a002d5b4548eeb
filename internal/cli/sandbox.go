package cli

import "github.com/toby/mirror-mcp/internal/mirror"

type sandboxSettings struct{}

func (sandboxSettings) apply(*Process, *mirror.Engine) error { return nil }
