package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/budget"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/text"
)

// What input takes in memory while it is decoded.
const (
	// argumentCopies is for the arguments of a call, which we decode, and messageCopies for what the SDK does.
	argumentCopies = 3
	messageCopies  = 6
	// valueBytes is for each value that the SDK decodes, besides its text.
	valueBytes = 128
)

// smallBytes is the size of a ping, a cancellation or a short call, which large ones must not crowd out.
const smallBytes = 4 << 10

var (
	errTooLarge = errors.New("the message is over the limit of 32 MiB")
	errTooMany  = errors.New("the message is over the limit of 100,000 values, besides a call's arguments")
)

// An input is a line of stdin or the body of a request.
type input struct {
	// message is for the SDK. A call's arguments are taken out of it, since the SDK would copy them several times.
	message, arguments []byte
	// weight is the memory that it takes at most, and kept the part that stays once its arguments are read.
	weight, kept int
	stage        budget.Stage
	// startsReflection tells new work from the replies and cancellations that end work.
	startsReflection bool
}

// unpack weighs data, which need not be valid. Its error is a limit that data is past.
func unpack(data []byte) (input, error) {
	var m struct {
		Method        string
		Params        struct{ Arguments, RequestState text.Raw }
		Result, Error text.Raw
	}
	isCall := json.Unmarshal(data, &m) == nil && m.Method == "tools/call"
	isReply := m.Method == "" && (m.Result != nil || m.Error != nil)
	in := input{message: data, stage: budget.Arriving, startsReflection: isCall && len(m.Params.RequestState) <= len(`null`)}
	if isCall && bytes.HasPrefix(m.Params.Arguments, []byte("{")) {
		before, after, _ := bytes.Cut(data, m.Params.Arguments)
		in.message, in.arguments = slices.Concat(before, []byte("{}"), after), m.Params.Arguments
	}
	values := text.CountValues(in.message, math.MaxInt)
	if values > text.MaxValues && json.Valid(in.message) { // What is not valid is refused as that.
		return input{}, errTooMany
	}

	size, argumentsSize := decodedSize(in.message), decodedSize(in.arguments)
	if !isReply {
		size += quotingOf(in.message)
	}
	if size+argumentsSize > model.MaxMessageBytes+len("{}") {
		return input{}, errTooLarge
	}
	in.weight = argumentCopies*argumentsSize + messageCopies*size + valueBytes*values
	in.kept = messageCopies/2*size + valueBytes*values
	switch {
	case len(data) < smallBytes, isReply:
		in.stage = budget.Finishing
	case isCall && !in.startsReflection:
		in.stage = budget.Asking
	}
	return in, nil
}

// decodedSize returns how long data is once each byte that is not UTF-8 has become U+FFFD.
func decodedSize(data []byte) (n int) {
	if utf8.Valid(data) {
		return len(data)
	}
	for _, r := range string(data) {
		n += utf8.RuneLen(r)
	}
	return n
}

// quotingOf returns the most that escapes add to a request. The SDK quotes all of one that it cannot use.
func quotingOf(request []byte) (n int) {
	for _, r := range string(request) {
		if !strconv.IsPrint(r) || strings.ContainsRune(`"\<>&`, r) {
			n += len(`\u003c`) - 1
		}
	}
	return n
}
