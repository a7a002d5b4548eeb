package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A List is a JSON object that holds a list of T under one key. Each field of T
// is a string, whose tags give its name and what the instruction asks of it.
type List[T any] struct{ key string }

// Instruction shows the object.
func (l List[T]) Instruction() string {
	var fields []string
	for field := range reflect.TypeFor[T]().Fields() {
		fields = append(fields, fmt.Sprintf(`%q: "<%s>"`, field.Tag.Get("json"), field.Tag.Get("asks")))
	}
	return fmt.Sprintf("End your reply with one JSON object, in exactly this form:\n{%q: [{%s}]}", l.key, strings.Join(fields, ", "))
}

// Read returns the last such list of the model's own. It may be bare or fenced, with any prose around it.
func (l List[T]) Read(reply string, shown *Material) ([]T, bool) {
	if inside, ok := text.Unfence(reply); ok {
		reply = inside
	}
	if bare := strings.TrimSpace(reply); strings.HasPrefix(bare, "[") && json.Valid([]byte(bare)) {
		return l.items([]byte(bare))
	}
	objects := l.objectsIn(reply)
	for i, o := range slices.Backward(objects) {
		if len(objects)-i > maxCopies {
			break
		}
		if o.list == nil || !shown.holds(reply[o.start:o.end]) {
			return l.items(o.list)
		}
	}
	// The material has each of them too. As with markers, one counts if it closes the reply in other surroundings.
	if len(objects) == 0 {
		return nil, false
	}
	o := objects[len(objects)-1]
	before := lastLine(reply[:o.start])
	if strings.Trim(reply[o.end:], " \t\r\n`") != "" || before != "" && !strings.HasPrefix(before, "```") && shown.holds(before) {
		return nil, false
	}
	return l.items(o.list)
}

// maxCopies bounds how often the material is searched for one reply.
const maxCopies = 20

func (s *Material) holds(text string) bool {
	return slices.ContainsFunc(s.texts, func(material string) bool { return strings.Contains(material, text) })
}

// An object is one that has the list's key. Its list is nil if it is not valid JSON.
type object struct {
	start, end int
	list       json.RawMessage
}

// objectsIn tries each brace, and goes on from where that try ended.
func (l List[T]) objectsIn(text string) (objects []object) {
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
		if fields[l.key] != nil || err != nil && strings.HasPrefix(inside, `"`+l.key+`"`) {
			objects = append(objects, object{start, at, fields[l.key]})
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
			if text == "<"+field.Tag.Get("asks")+">" { // Our instruction, copied instead of filled in.
				return nil, false
			}
			value.SetString(text)
		}
		items = append(items, item)
	}
	return items, true
}
