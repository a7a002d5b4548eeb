package mirror

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/text"
)

// maxUnknownNamed keeps a flood of unknown arguments out of the result.
const maxUnknownNamed = 8

// ParseArguments reads the tool's arguments as loosely as models type them.
func ParseArguments(data []byte) (Request, error) {
	var r Request
	var given map[string]text.Raw
	if text.CountValues(data, 1) > text.MaxValues {
		return r, failure.New("invalid arguments", "there are over 100,000; pass data inside context")
	}
	if len(data) > 0 && json.Unmarshal(data, &given) != nil {
		return r, failure.New("invalid arguments", `arguments takes an object, such as {"question": "..."}`)
	}
	for _, a := range arguments() {
		if value, ok := given[a.name]; ok && !a.read(value, &r) {
			return r, a.invalid()
		}
		delete(given, a.name)
	}
	delete(given, "wait_for_previous") // Gemini CLI adds it to every tool.

	var unknown []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		unknown = append(unknown, strconv.Quote(text.Clip(name, 60)))
	}
	if extra := len(unknown) - maxUnknownNamed; extra > 0 {
		unknown = append(unknown[:maxUnknownNamed], fmt.Sprintf("and %d more", extra))
	}
	if unknown != nil {
		r.Warnings = []string{"unknown arguments were ignored: " + strings.Join(unknown, ", ")}
	}
	return r, nil
}

// read sets the argument's field of r, and reports whether value would do.
func (a argument) read(value text.Raw, r *Request) (ok bool) {
	switch field := a.in(r).(type) {
	case **int:
		*field, ok = wholeNumber(value)
	case **float64:
		*field, ok = number(value)
	case *[]string:
		*field, ok = list(value)
	case *string:
		switch a.tag.Get("loose") {
		case "structure":
			*field, ok = textOrJSON(value, "{[")
		case "scalar": // An answer that is a number or a truth value is often sent as one.
			*field, ok = textOrJSON(value, "-0123456789tf")
		case "word":
			*field, ok = word(value)
		default:
			*field, ok = str(value)
		}
	}
	return ok
}

// str reads a string or null.
func str(value text.Raw) (s string, ok bool) {
	err := json.Unmarshal(value, &s)
	return s, err == nil
}

// textOrJSON also takes, as its JSON, a value that opens with one of the bytes in firsts.
func textOrJSON(value text.Raw, firsts string) (string, bool) {
	if strings.IndexByte(firsts, value[0]) < 0 {
		return str(value)
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, value)
	return compact.String(), err == nil
}

// word reads a string that is not free text, where "null" can only mean absent.
func word(value text.Raw) (string, bool) {
	s, ok := str(value)
	if s = strings.TrimSpace(s); strings.EqualFold(s, "null") {
		s = ""
	}
	return s, ok
}

// list also takes one string, and an array as JSON text.
func list(value text.Raw) (items []string, ok bool) {
	one, isString := word(value)
	if isString {
		value = []byte(one)
	}
	if text.CountValues(value, 1) > text.MaxValues {
		return nil, false
	}
	if json.Unmarshal(value, &items) != nil {
		if !isString {
			return nil, false
		}
		items = []string{one}
	}
	return slices.DeleteFunc(items, func(item string) bool { return present(item) == "" }), true
}

func number(value text.Raw) (*float64, bool) {
	s, isString := word(value)
	if !isString {
		s = string(value)
	}
	if s == "" {
		return nil, true
	}
	n, err := strconv.ParseFloat(s, 64)
	return &n, err == nil
}

func wholeNumber(value text.Raw) (*int, bool) {
	n, ok := number(value)
	if n == nil || !ok {
		return nil, ok
	}
	return new(int(*n)), *n == math.Trunc(*n) && math.Abs(*n) <= math.MaxInt32
}
