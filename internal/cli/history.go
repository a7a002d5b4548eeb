package cli

import "github.com/toby/mirror-mcp/internal/mirror"

type historySettings struct{}

func (historySettings) apply(*Process, *mirror.Engine) error { return nil }
