package sandbox

import (
	"context"
	"strings"
)

// keptBytes is how much of the output's end a result has.
const keptBytes = 4000

// An output keeps the end of what a script prints, and stops one that prints too much.
type output struct {
	tail         []byte
	total, limit int64
	stop         context.CancelCauseFunc
}

func (o *output) Write(p []byte) (int, error) {
	o.tail = append(o.tail, p...)
	o.tail = o.tail[max(len(o.tail)-keptBytes, 0):]
	if o.total += int64(len(p)); o.total > o.limit {
		o.stop(overLimit(size(o.limit) + " of output"))
	}
	return len(p), nil
}

// end returns the last of the output and a note, as valid UTF-8, which a round trip leaves as it is.
func (o *output) end(note string) string {
	all := string(o.tail) + note
	return strings.ToValidUTF8(all[max(len(all)-keptBytes, 0):], "?")
}
