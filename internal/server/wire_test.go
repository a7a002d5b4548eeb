package server_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/cli"
	"github.com/toby/mirror-mcp/internal/testenv"
)

var (
	requestState = regexp.MustCompile(`"requestState":"[^"]*"`)
	varying      = regexp.MustCompile(`((?:reflection_time_ms|thread_id|requestState)\\?":)(\d+|\\?"[^"\\]*\\?")`)
)

// In testdata/*.wire, a line that opens with > is the client's, and one with < the server's.
func TestTheWire(t *testing.T) {
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			path := filepath.Join("testdata", version+".wire")
			script, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			inR, inW := io.Pipe()
			outR, outW := io.Pipe()
			defer inW.Close()
			go cli.Run(t.Context(), cli.Process{Stdin: inR, Stdout: outW, Stderr: io.Discard, Version: "1.2.3"})

			var got bytes.Buffer
			replies, state := bufio.NewReader(outR), ""
			for line := range strings.Lines(string(script)) {
				switch line[0] {
				case '>':
					_, _ = io.WriteString(inW, requestState.ReplaceAllLiteralString(line[1:], state))
				case '<':
					line, _ = replies.ReadString('\n')
					testenv.Equal(t, "valid JSON", json.Valid([]byte(line)), true)
					state = requestState.FindString(line)
					line = "< " + varying.ReplaceAllString(line, "$1…")
				}
				got.WriteString(line)
			}
			testenv.Golden(t, path, got.Bytes())
		})
	}
}
