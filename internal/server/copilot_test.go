package server_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// Under copilot -p sampling is never answered, and only in the older protocol versions can the server stop waiting.
func TestOnlyCopilotIsHeldToAnOlderVersion(t *testing.T) {
	for client, newest := range map[string]string{"copilot-cli": scripted.Older, "github-copilot-developer": scripted.Older, "claude-code": scripted.Newer} {
		host := &scripted.Host{Version: scripted.Newer, Name: client}
		testenv.Start(t, host)
		var discovered struct{ SupportedVersions []string }
		_ = json.Unmarshal(host.Handshake().Result, &discovered)
		testenv.Equal(t, client, slices.Max(discovered.SupportedVersions), newest)
	}
}
