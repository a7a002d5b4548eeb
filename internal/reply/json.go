package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A List is a JSON object that holds a list of T under one key. Each field of T
// is a string, whose tags give its name and what the instruction asks of it.
type List[T comparable] struct{ key string }

// Instruction shows the object.
func (l List[T]) Instruction() string {
	var fields []string
	for field := range reflect.TypeFor[T]().Fields() {
		fields = append(fields, fmt.Sprintf(`%q: "<%s>"`, field.Tag.Get("json"), field.Tag.Get("asks")))
	}
	return fmt.Sprintf("End your reply with one JSON object, in exactly this form:\n{%q: [{%s}]}", l.key, strings.Join(fields, ", "))
}

// Read returns the items of every such list of the model's own. Each may be bare or fenced, with any prose around it.
// It reports false if there is none, or if one cannot be read: the items are then not all that the model gave.
func (l List[T]) Read(reply string, shown *Material) (all []T, ok bool) {
	if inside, ok := text.Unfence(reply); ok {
		reply = inside
	}
	if bare := strings.TrimSpace(reply); strings.HasPrefix(bare, "[") && json.Valid([]byte(bare)) {
		return l.items([]byte(bare))
	}
	objects := l.own(reply, shown)
	seen := map[T]bool{}
	ok = len(objects) > 0
	for i, o := range objects {
		if i < len(objects)-1 && strings.Contains(l.Instruction(), reply[o.start:o.end]) && o.list != nil {
			continue // It showed our form before it filled it in.
		}
		items, readable := l.items(o.list)
		ok = ok && readable
		for _, item := range items {
			if !seen[item] {
				seen[item], all = true, append(all, item)
			}
		}
	}
	return all, ok
}

// own returns the objects of a reply that are no copy from the material.
func (l List[T]) own(reply string, shown *Material) (own []object) {
	objects := l.objectsIn(reply)
	for i, o := range objects {
		if last := i == len(objects)-1; len(objects)-i > maxCopies || last && o.list == nil || !shown.holds(reply[o.start:o.end]) {
			own = append(own, o)
		}
	}
	if own != nil || objects == nil {
		return own
	}
	// The material has each of them too. As with markers, one counts if it closes the reply in other surroundings.
	o := objects[len(objects)-1]
	before := lastLine(reply[:o.start])
	if strings.Trim(reply[o.end:], " \t\r\n`") != "" || before != "" && !strings.HasPrefix(before, "```") && shown.holds(before) {
		return nil
	}
	return []object{o}
}

// maxCopies bounds how often the material is searched for one reply.
const maxCopies = 200

func (s *Material) holds(text string) bool {
	return slices.ContainsFunc(s.texts, func(material string) bool { return strings.Contains(material, text) })
}

// An object is one that has the list's key, or is an item on its own. Its list is nil if it is not valid JSON.
type object struct {
	start, end int
	list       json.RawMessage
}

// objectsIn tries each brace, and goes on from where that try ended.
func (l List[T]) objectsIn(text string) (objects []object) {
	first := reflect.TypeFor[T]().Field(0).Tag.Get("json")
	for at := 0; ; {
		brace := strings.IndexByte(text[at:], '{')
		if brace < 0 {
			return objects
		}
		start := at + brace
		inside := strings.TrimLeft(text[start+1:], " \t\r\n")
		if at = start + 1; !strings.HasPrefix(inside, `"`) {
			continue
		}
		var fields map[string]json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		err := decoder.Decode(&fields)
		at = start + int(decoder.InputOffset())
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at = start + max(int(syntax.Offset)-1, 1)
		} else if err != nil {
			at = len(text)
		}
		switch {
		case fields[l.key] != nil, err != nil && (strings.HasPrefix(inside, `"`+l.key+`"`) || strings.Contains(text[start:at], `"quote"`)):
			objects = append(objects, object{start, at, fields[l.key]})
		case fields[first] != nil && fields["quote"] != nil:
			objects = append(objects, object{start, at, []byte("[" + text[start:at] + "]")})
		}
	}
}

func (List[T]) items(list json.RawMessage) (items []T, ok bool) {
	var given []map[string]any
	if json.Unmarshal(list, &given) != nil || given == nil {
		return nil, false
	}
	for _, values := range given {
		var item T
		for field, value := range reflect.ValueOf(&item).Elem().Fields() {
			text, _ := values[field.Tag.Get("json")].(string)
			if number, ok := values[field.Tag.Get("json")].(float64); ok {
				text = strconv.FormatFloat(number, 'f', -1, 64)
			}
			if text == "<"+field.Tag.Get("asks")+">" { // Our instruction, copied instead of filled in.
				return nil, false
			}
			value.SetString(text)
		}
		items = append(items, item)
	}
	return items, true
}
