package mirror

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/strategy"
)

// An argument is a field of [Request], as its tags describe it:
//
//	json      its name
//	help      what it is for
//	default   what its absence means
//	min, max  the bounds of a number
//	choices   "strategies", for one that names a strategy
//	loose     what else a model may send for a string: see [argument.read]
//	schema    its type in the schema, where that is wider than the field's
type argument struct {
	name  string
	index []int
	tag   reflect.StructTag
}

var arguments = sync.OnceValue(func() (all []argument) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Request]()) {
		if name := field.Tag.Get("json"); name != "" && name != "-" {
			all = append(all, argument{name, field.Index, field.Tag})
		}
	}
	return all
})

// in returns a pointer to the argument's field of r.
func (a argument) in(r *Request) any {
	return reflect.ValueOf(r).Elem().FieldByIndex(a.index).Addr().Interface()
}

// number returns the argument's value in r, if it has one and that is a number.
func (a argument) number(r *Request) (float64, bool) {
	switch field := a.in(r).(type) {
	case **int:
		return float64(*cmp.Or(*field, new(0))), *field != nil
	case **float64:
		return *cmp.Or(*field, new(0.0)), *field != nil
	}
	return 0, false
}

func (a argument) choices() []string {
	if a.tag.Get("choices") == "" {
		return nil
	}
	return strategy.Names()
}

func choice(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

func (a argument) allows(r *Request) bool {
	if n, ok := a.number(r); ok {
		low, _ := strconv.ParseFloat(a.tag.Get("min"), 64)
		high, _ := strconv.ParseFloat(a.tag.Get("max"), 64)
		return n >= low && n <= high
	}
	return a.choices() == nil || slices.Contains(append(a.choices(), ""), choice(*a.in(r).(*string)))
}

// kind returns the argument's type in a schema, and in words.
func (a argument) kind() (schema, words string) {
	bounds := " from " + a.tag.Get("min") + " to " + a.tag.Get("max")
	switch a.in(new(Request)).(type) {
	case **int:
		return cmp.Or(a.tag.Get("schema"), "integer"), "a whole number" + bounds
	case **float64:
		return "number", "a number" + bounds
	case *[]string:
		return "array", "an array of strings"
	}
	if a.choices() != nil {
		return "string", "one of " + strings.Join(a.choices(), ", ")
	}
	return "string", "a string"
}

func (a argument) invalid() error {
	_, takes := a.kind()
	return failure.New("invalid "+a.name, "%s takes %s", a.name, takes)
}

// Takes says what an argument takes, if it has bounds or choices.
func Takes(name string) string {
	for _, a := range arguments() {
		if a.name == name && a.tag.Get("min")+a.tag.Get("choices") != "" {
			_, takes := a.kind()
			return takes
		}
	}
	return ""
}

// Schema returns the tool's input schema. The SDK's inferred one has lists as types,
// which some hosts refuse. Descriptions repeat bounds and defaults, which others strip.
func Schema(defaults Tuning) json.RawMessage {
	var properties []string
	for _, a := range arguments() {
		property := struct {
			Type        string      `json:"type"`
			Items       any         `json:"items,omitempty"`
			Enum        []string    `json:"enum,omitempty"`
			Minimum     json.Number `json:"minimum,omitempty"`
			Maximum     json.Number `json:"maximum,omitempty"`
			Default     any         `json:"default,omitempty"`
			Description string      `json:"description"`
		}{Enum: a.choices(), Minimum: json.Number(a.tag.Get("min")), Maximum: json.Number(a.tag.Get("max")), Description: a.tag.Get("help")}
		if property.Type, _ = a.kind(); property.Type == "array" {
			property.Items = map[string]string{"type": "string"}
		}

		absent := a.tag.Get("default")
		if n, set := a.number(&Request{Tuning: defaults}); set {
			absent = fmt.Sprint(n)
		}
		switch bounds := fmt.Sprintf(" %s-%s", property.Minimum, property.Maximum); {
		case property.Maximum != "" && absent != "":
			property.Default, property.Description = json.Number(absent), property.Description+bounds+", default "+absent+"."
		case property.Maximum != "":
			property.Description += bounds + "."
		case absent != "":
			property.Default, property.Description = absent, property.Description+" Default "+absent+"."
		}
		properties = append(properties, fmt.Sprintf("%q:%s", a.name, encode(property)))
	}
	// Joined by hand to keep their order.
	return json.RawMessage(`{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":["question"]}`)
}
