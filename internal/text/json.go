package text

// MaxValues bounds the JSON values that are decoded one by one, since each takes far more memory than its text.
const MaxValues = 100_000

// CountValues returns about how many values JSON holds, down to a depth.
func CountValues(data []byte, maxDepth int) (n int) {
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == ']', c == '}':
			depth--
		case c == '[', c == '{':
			depth++
			fallthrough
		case c == ',':
			if depth <= maxDepth {
				n++
			}
		}
	}
	return n
}

// Raw is a value left undecoded. Unlike [encoding/json.RawMessage] it is no
// copy, but part of the bytes that were given to [encoding/json.Unmarshal].
type Raw []byte

// UnmarshalJSON keeps data itself.
func (r *Raw) UnmarshalJSON(data []byte) error {
	*r = data
	return nil
}
