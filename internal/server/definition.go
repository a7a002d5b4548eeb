package server

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/strategy"
)

//go:embed description.md
var description string

// inputSchema is written out because the inferred one has lists as types, which
// some hosts refuse. Descriptions repeat bounds and defaults, which others strip.
const inputSchema = `{
"type": "object",
"properties": {
	"question": {"type": "string", "description": "What to reflect on; for verify, calibrate and refine, the problem being solved."},
	"context": {"type": "string", "description": "Facts, code and evidence that the question needs."},
	"answer": {"type": "string", "description": "Your draft. Needed by verify and refine."},
	"strategy": {"type": "string", "enum": ["%[1]s"], "default": "%[2]s", "description": "Default %[2]s."},
	"depth": {"type": "integer", "minimum": 1, "maximum": 4, "default": 1, "description": "1-4, default 1. More rounds, checks or samples."},
	"thread_id": {"type": "string", "description": "From an earlier result, to continue it."},
	"system_prompt": {"type": "string", "description": "The role to take."},
	"user_prompt": {"type": "string", "description": "Replaces the default instructions."},
	"max_tokens": {"type": "number", "minimum": 1, "maximum": 32768, "default": %[3]d, "description": "Per model call, 1-32768, default %[3]d."},
	"temperature": {"type": "number", "minimum": 0, "maximum": 2, "default": %[4]g, "description": "0-2, default %[4]g."}
},
"required": ["question"]
}`

// definition is the tool as hosts list it. It sits in every conversation, so it is short.
func definition(defaults model.Settings) *mcp.Tool {
	schema := fmt.Sprintf(inputSchema, strings.Join(strategy.Names(), `", "`), strategy.Default, defaults.MaxTokens, defaults.Temperature)
	return &mcp.Tool{
		Name:        "reflect",
		Description: strings.TrimSpace(description),
		InputSchema: json.RawMessage(schema),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}, // Without it, codex exec refuses the tool.
	}
}
