package server

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/toby/mirror-mcp/internal/budget"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/text"
)

// A frame is one message of input, or the reason why it is none.
type frame struct {
	// message, if set, is for the SDK.
	message jsonrpc.Message
	// refusal, if set, is for the client.
	refusal *jsonrpc.Response
}

// edgeBytes is how much is kept of each end of an oversized line, to look for its id.
const edgeBytes = 256

// A line is one of input: no frames if it is blank, and several if it is a batch.
type line struct {
	input
	frames []frame
	batch  bool
}

// nextLine reads one. At the end of input it returns both the last line and the error.
func nextLine(r *bufio.Reader) (line, error) {
	data, oversized, err := readLine(r)
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if len(data) == 0 && !oversized {
		return line{}, err
	}
	in, past := input{}, errTooLarge
	if !oversized {
		in, past = unpack(data)
	}
	l := line{input: in}
	var items []text.Raw
	switch {
	case past != nil:
		l = line{frames: []frame{refuse(skim(data), past.Error())}}
	case data[0] != '[' || json.Unmarshal(data, &items) != nil || len(items) == 0 || len(items) > maxCalls:
		l.frames = []frame{decode(in.message)}
	default:
		for _, item := range items {
			l.frames, l.batch = append(l.frames, decode(item)), true
		}
	}
	return l, err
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
	if !json.Valid(data) { // The SDK's decoder overlooks text after the message, such as a second one.
		return frame{refusal: refusal(jsonrpc.ID{}, jsonrpc.CodeParseError, "the line is not JSON, or nests too deep; send one JSON-RPC message a line")}
	}
	message, err := jsonrpc.DecodeMessage(data)
	if response, isResponse := message.(*jsonrpc.Response); err == nil && (!isResponse || response.Result != nil || response.Error != nil) {
		return frame{message: message}
	}
	var o outline
	_ = json.Unmarshal(data, &o) // What is no object has no outline.
	return refuse(o, `not a JSON-RPC 2.0 message; it takes "jsonrpc": "2.0", a string as method, a string or number as id, and under 1,000 levels of nesting`)
}

// An outline is what can be told of a message that cannot be used.
type outline struct {
	ID                    any
	Method, Result, Error text.Raw
}

// SDKs write the id either before the body of a message or after it.
var (
	idAtEdge = text.Pattern(`^\{(?:\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*(-?\d+|"[^"\\]*")` +
		`|,\s*"id"\s*:\s*(-?\d+|"[^"\\]*")(?:\s*,\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*")*\s*\}$`)
	resultAtStart = text.Pattern(`^\{[^{]*"(?:result|error)"\s*:`)
)

// skim outlines a message by its two ends.
func skim(data []byte) (o outline) {
	ends := data
	if len(data) > 2*edgeBytes {
		ends = slices.Concat(data[:edgeBytes], data[len(data)-edgeBytes:])
	}
	if m := idAtEdge().FindSubmatch(ends); m != nil {
		_ = json.Unmarshal(bytes.Join(m[1:], nil), &o.ID) // Without one, the refusal has none.
	}
	o.Result = resultAtStart().Find(ends)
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

// busy returns what takes the place of a message that there is no room for.
func busy(f frame) frame {
	switch m := f.message.(type) {
	case *jsonrpc.Response:
		return frame{message: refusal(m.ID, jsonrpc.CodeInternalError, budget.ErrFull.Error())}
	case *jsonrpc.Request:
		if m.IsCall() && m.Method == "tools/call" {
			result, _ := json.Marshal(toolError(budget.ErrFull))
			// From 2026-07-28 a result must have its type, which only the SDK can set. Older clients overlook it.
			return frame{refusal: &jsonrpc.Response{ID: m.ID, Result: append([]byte(`{"resultType":"complete",`), result[1:]...)}}
		}
		if m.IsCall() {
			return frame{refusal: refusal(m.ID, jsonrpc.CodeInternalError, budget.ErrFull.Error())}
		}
	}
	return f // A notification is soon done with, and may make room.
}

func refusal(id jsonrpc.ID, code int64, reason string) *jsonrpc.Response {
	return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: reason}}
}
