package server

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/toby/mirror-mcp/internal/model"
)

// A frame is one message of input, or the reason why it is none.
type frame struct {
	// message, if set, is for the SDK.
	message jsonrpc.Message
	// refusal, if set, is for the client.
	refusal *jsonrpc.Response
}

const (
	tooLarge = "the message is over the limit of 32 MiB"
	// edgeBytes is how much is kept of each end of an oversized line, to look for its id.
	edgeBytes = 256
)

// readFrames reads one line: no frames if it is blank, and several if it is a batch.
// At the end of input it returns both the last line's frames and the error.
func readFrames(r *bufio.Reader) (frames []frame, batch bool, err error) {
	line, oversized, err := readLine(r)
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	var items []json.RawMessage
	switch {
	case oversized:
		return []frame{refuse(skim(line), tooLarge)}, false, err
	case len(line) == 0:
		return nil, false, err
	case line[0] != '[' || json.Unmarshal(line, &items) != nil || len(items) == 0 || len(items) > maxCalls:
		return []frame{decode(line)}, false, err
	}
	for _, item := range items {
		frames = append(frames, decode(item))
	}
	return frames, true, err
}

// readLine returns the next line or, if that is oversized, its two ends.
func readLine(r *bufio.Reader) (line []byte, oversized bool, err error) {
	var chunks [][]byte
	var tail []byte
	for size := 0; ; {
		chunk, err := r.ReadSlice('\n')
		size += len(bytes.TrimRight(chunk, "\r\n"))
		tail = append(tail[max(len(tail)-edgeBytes, 0):], chunk[max(len(chunk)-edgeBytes, 0):]...)
		if oversized = size > model.MaxMessageBytes; oversized {
			chunks = [][]byte{chunks[0][:edgeBytes], tail}
		} else {
			chunks = append(chunks, bytes.Clone(chunk))
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(chunks, nil), oversized, err
		}
	}
}

func decode(data []byte) frame {
	message, err := jsonrpc.DecodeMessage(data)
	response, isResponse := message.(*jsonrpc.Response)
	// The SDK's decoder overlooks text after the message, such as a second one.
	if err == nil && (!isResponse || response.Result != nil || response.Error != nil) && json.Valid(data) {
		return frame{message: message}
	}
	var o outline
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &o)); broken {
		return frame{refusal: refusal(jsonrpc.ID{}, jsonrpc.CodeParseError, "the line is not JSON, or nests too deep; send one JSON-RPC message a line")}
	}
	return refuse(o, `not a JSON-RPC 2.0 message; it takes "jsonrpc": "2.0", a string as method, a string or number as id, and under 1,000 levels of nesting`)
}

// An outline is what can be told of a message that cannot be used.
type outline struct {
	ID                    any
	Method, Result, Error json.RawMessage
}

// SDKs write the id either before the body of a message or after it.
var (
	idAtEdge = regexp.MustCompile(`^\{(?:\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*(-?\d+|"[^"\\]*")` +
		`|,\s*"id"\s*:\s*(-?\d+|"[^"\\]*")(?:\s*,\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*")*\s*\}$`)
	resultAtStart = regexp.MustCompile(`^\{[^{]*"(?:result|error)"\s*:`)
)

// skim outlines a message by its two ends.
func skim(ends []byte) (o outline) {
	if m := idAtEdge.FindSubmatch(ends); m != nil {
		_ = json.Unmarshal(bytes.Join(m[1:], nil), &o.ID) // Without one, the refusal has none.
	}
	o.Result = resultAtStart.Find(ends)
	return o
}

// refuse answers a bad request. A bad response gets no answer, which could
// start an endless exchange; it fails the request that it was for.
func refuse(o outline, reason string) frame {
	id, _ := jsonrpc.MakeID(o.ID)
	response := refusal(id, jsonrpc.CodeInvalidRequest, reason)
	switch {
	case o.Method != nil || o.Result == nil && o.Error == nil:
		return frame{refusal: response}
	case id.IsValid():
		return frame{message: response}
	default:
		return frame{}
	}
}

func refusal(id jsonrpc.ID, code int64, reason string) *jsonrpc.Response {
	return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: reason}}
}
