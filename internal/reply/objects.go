package reply

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// An object is one that has the list's key, or is an item on its own. Its list is nil if it is not valid JSON.
type object struct {
	start, end int
	list       json.RawMessage
}

// maxWrappers bounds the objects that are searched for a list inside them, which keeps reading linear.
const maxWrappers = 50

// looseKey is how Python or JavaScript would start a list of objects.
var looseKey = text.Pattern(`^\{\s*'?(\w+)'?\s*:\s*\[\s*\{`)

// objectsIn tries each brace, and goes on from where that try ended.
func (l List[T]) objectsIn(reply string) (objects []object) {
	wrappers, first := 0, reflect.TypeFor[T]().Field(0).Tag.Get("json")
	for at := 0; ; {
		brace := strings.IndexByte(reply[at:], '{')
		if brace < 0 {
			return objects
		}
		start := at + brace
		inside := strings.TrimLeft(reply[start+1:], " \t\r\n")
		if at = start + 1; !strings.HasPrefix(inside, `"`) {
			if m := looseKey().FindStringSubmatch(reply[start:min(start+100, len(reply))]); m != nil && strings.EqualFold(m[1], l.key) {
				objects = append(objects, object{start: start, end: start + len(m[0])})
			}
			continue
		}
		fields, size, valid := fieldsOf(reply[start:])
		at = start + size
		hasKey := strings.Contains(strings.ToLower(reply[start:at]), `"`+l.key+`"`)
		switch {
		case !valid && (hasKey || strings.HasPrefix(inside, `"`+first+`"`) && strings.Contains(inside[:min(len(inside), 4000)], `"quote"`)):
			objects = append(objects, object{start: start, end: at})
		case !valid:
		case fields[l.key] != nil:
			for _, list := range fields[l.key] {
				objects = append(objects, object{start, at, list})
			}
		case fields[first] != nil && fields["quote"] != nil && (fields["severity"] != nil || fields["status"] != nil):
			objects = append(objects, object{start, at, []byte("[" + reply[start:at] + "]")})
		case (hasKey || strings.Contains(reply[start:at], `"quote"`)) && wrappers < maxWrappers:
			at, wrappers = start+1, wrappers+1
		}
	}
}

// fieldsOf reads the object that a text starts with: every value of each key, in lower case. size is how far it could be read.
func fieldsOf(s string) (fields map[string][]json.RawMessage, size int, valid bool) {
	var whole json.RawMessage
	err := json.NewDecoder(strings.NewReader(s)).Decode(&whole)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, max(int(syntax.Offset)-1, 1), false
	}
	if err != nil {
		return nil, len(s), false
	}
	fields = map[string][]json.RawMessage{}
	decoder := json.NewDecoder(bytes.NewReader(whole))
	for _, _ = decoder.Token(); decoder.More(); { // It is known to be valid.
		token, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		key := strings.ToLower(token.(string))
		fields[key] = append(fields[key], value)
	}
	return fields, len(whole), true
}
