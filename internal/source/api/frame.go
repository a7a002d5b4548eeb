package api

import (
	"bytes"
	"encoding/json"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/text"
)

// This file reads streams. We ask for none, but some gateways always send one.

// brokeOff is the ending of a stream until an event gives another.
const brokeOff = "a stream that broke off"

var streamStart = text.Pattern(`^\s*(?:data|event|id|retry)?:`)

// unframe returns the data of a stream's events, one a line, or else the body as it is.
func unframe(body []byte) (data []byte, streamed bool) {
	if !streamStart().Match(body) {
		return body, false
	}
	for line := range bytes.Lines(body) {
		if event, ok := bytes.CutPrefix(line, []byte("data:")); ok && !bytes.HasPrefix(bytes.TrimSpace(event), []byte("[DONE]")) {
			data = append(data, event...)
		}
	}
	return bytes.TrimSpace(data), true
}

// lastEvent returns the part of a body that would hold an error.
func lastEvent(body []byte) []byte {
	if data, streamed := unframe(body); streamed {
		return data[bytes.LastIndexByte(data, '\n')+1:]
	}
	return body
}

// values returns the JSON values of a body: one, or each of a stream.
func values[T any](body []byte) (all []T, streamed bool, err error) {
	body, streamed = unframe(body)
	for decoder := json.NewDecoder(bytes.NewReader(body)); err == nil && (all == nil || decoder.More()); {
		all = append(all, *new(T))
		err = decoder.Decode(&all[len(all)-1])
	}
	return all, streamed, err
}

func failedMidway(said string) error {
	return failure.New("the provider failed in mid-reply", "try again later; it said: %s", said)
}
