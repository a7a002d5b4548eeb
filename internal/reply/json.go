package reply

import (
	"encoding/json"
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

// Tried reports whether a reply has such a list of the model's own, readable or not.
func (l List[T]) Tried(reply string, shown *Material) bool { return len(l.own(reply, shown)) > 0 }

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
