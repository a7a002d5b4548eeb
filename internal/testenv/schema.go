package testenv

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/toby/mirror-mcp/internal/scripted"
)

// SchemaFolder holds the protocol's schemas as VERSION.json. It is empty if there is none.
func SchemaFolder() string {
	folder := cmp.Or(os.Getenv("MCP_SCHEMAS"), filepath.Join(Root(), "..", "shared", "mcp-schema"))
	if _, err := os.Stat(folder); err != nil {
		return ""
	}
	return folder
}

// Validate checks each message that the host receives against its version's schema.
func Validate(t testing.TB, host *scripted.Host) {
	if SchemaFolder() == "" {
		return
	}
	var mu sync.Mutex
	var errs []error
	version := host.Version
	host.Observe = func(data []byte, answers string) {
		err := CheckMessage(version, data, answers)
		mu.Lock()
		defer mu.Unlock()
		errs = append(errs, err)
	}
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		if err := errors.Join(errs...); err != nil {
			t.Errorf("not valid under %s: %.2000v", version, err)
		}
	})
}

var resultOf = map[string]string{
	"initialize":      "InitializeResult",
	"server/discover": "DiscoverResult",
	"tools/list":      "ListToolsResult",
	"tools/call":      "CallToolResult",
	"prompts/list":    "ListPromptsResult",
	"prompts/get":     "GetPromptResult",
}

// CheckMessage validates one message of the server's, which answers the given method or none.
func CheckMessage(version string, data []byte, answers string) error {
	var whole any
	if err := json.Unmarshal(data, &whole); err != nil {
		return err
	}
	message, _ := whole.(map[string]any)
	result, _ := message["result"].(map[string]any)
	if message["error"] != nil && message["id"] == nil {
		version = max(version, scripted.Older) // Earlier schemas have no form for the error of an unreadable line.
	}
	err := check(version, "JSONRPCMessage", whole)
	switch {
	case err != nil:
		return err
	case result["resultType"] == "input_required":
		return check(version, "InputRequiredResult", result)
	case result != nil && resultOf[answers] != "":
		return check(version, resultOf[answers], result)
	case message["method"] != nil && message["id"] != nil:
		return check(version, "ServerRequest", whole)
	case message["method"] != nil:
		return check(version, "ServerNotification", whole)
	}
	return nil
}

// ValidateSARIF checks a log against SARIF 2.1.0's schema, in a subtest that needs that file.
func ValidateSARIF(t *testing.T, log []byte) {
	t.Run("schema", func(t *testing.T) {
		if _, err := sarifSchema(); errors.Is(err, fs.ErrNotExist) {
			Missing(t, "the SARIF schema; set SARIF_SCHEMA")
		}
		if err := CheckSARIF(log); err != nil {
			t.Errorf("not valid SARIF: %.2000v", err)
		}
	})
}

// CheckSARIF returns what the schema finds wrong with a log.
func CheckSARIF(log []byte) error {
	var value any
	schema, err := sarifSchema()
	if err = errors.Join(err, json.Unmarshal(log, &value)); err != nil {
		return err
	}
	return schema.Validate(value)
}

var sarifSchema = sync.OnceValues(func() (*jsonschema.Resolved, error) {
	data, err := os.ReadFile(cmp.Or(os.Getenv("SARIF_SCHEMA"), filepath.Join(Root(), "..", "shared", "sarif-schema", "sarif-schema-2.1.0.json")))
	if err != nil {
		return nil, err
	}
	var root jsonschema.Schema
	if err := json.Unmarshal(data, &root); err != nil {
		return nil, err
	}
	root.Schema = "http://json-schema.org/draft-07/schema#" // The library lacks draft 4. No keyword of this schema differs between the two.
	return root.Resolve(nil)
})

var resolved sync.Map // of *jsonschema.Resolved, by version and definition

func check(version, definition string, value any) error {
	if schema, ok := resolved.Load(version + definition); ok {
		return schema.(*jsonschema.Resolved).Validate(value)
	}
	data, err := os.ReadFile(filepath.Join(SchemaFolder(), version+".json"))
	if err != nil {
		return err
	}
	var root jsonschema.Schema
	if err := json.Unmarshal(data, &root); err != nil {
		return err
	}
	if root.Ref = "#/$defs/" + definition; root.Defs == nil {
		root.Ref = "#/definitions/" + definition
	}
	schema, err := root.Resolve(nil)
	if err != nil {
		return err
	}
	resolved.Store(version+definition, schema)
	return schema.Validate(value)
}
