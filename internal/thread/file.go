package thread

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// A thread file is JSON Lines: this header, then a turn a line.
const (
	fileFormat  = "mirror-mcp-thread"
	fileVersion = 1
	fileHeader  = `{"format":"mirror-mcp-thread","version":1}` + "\n"
)

// decodeFile returns the turns of a thread file. A line that does not parse was
// cut short by a crash, and is passed over.
func decodeFile(data []byte) ([]Turn, error) {
	if unstarted(data) {
		return nil, nil
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	var header struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	err := json.Unmarshal(first, &header)
	if header.Version > fileVersion {
		return nil, fmt.Errorf("it has format version %d, and this release reads version %d: upgrade mirror-mcp", header.Version, fileVersion)
	}
	if err != nil || header.Format != fileFormat || header.Version < 1 {
		return nil, errors.New("its first line is not a thread header in UTF-8: restore the file or delete it")
	}
	var turns []Turn
	for line := range bytes.Lines(rest) {
		var turn Turn
		if json.Unmarshal(line, &turn) == nil && turn.ID != "" {
			turns = append(turns, turn)
		}
	}
	return turns, nil
}

// encodeAppend returns what to write after data to add a turn to it.
func encodeAppend(data []byte, turn Turn) ([]byte, error) {
	var out bytes.Buffer
	if unstarted(data) {
		out.WriteString(fileHeader[len(data):])
	} else if data[len(data)-1] != '\n' {
		out.WriteByte('\n') // A half-written line must not take this one with it.
	}
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(turn)
	return out.Bytes(), err
}

// unstarted reports whether data holds no more than a header, or part of one.
func unstarted(data []byte) bool { return bytes.HasPrefix([]byte(fileHeader), data) }
