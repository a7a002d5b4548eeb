package eval

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/text"
)

// A Record keeps replies, so that no call is paid for twice. It keeps no failure: that call is made again.
type Record struct {
	// command tells one command source from another.
	command string
	// file is nil if the replies are kept only for this run.
	file *os.File

	mu      sync.Mutex
	replies map[string]recorded
	// served has the sources that replied.
	served map[string]bool
	// used has the calls that this run has found.
	used map[string]bool
	// unwritten is why a reply could not be kept.
	unwritten error
}

// recorded is a line of the file.
type recorded struct {
	Call   string      `json:"call"`
	Source string      `json:"source"`
	Reply  model.Reply `json:"reply"`
}

const lineStart = `{"call":"`

// OpenRecord opens or starts the record in a file, or with no path, one in memory.
func OpenRecord(path, command string) (_ *Record, err error) {
	r := &Record{command: command, replies: map[string]recorded{}, served: map[string]bool{}, used: map[string]bool{}}
	if path == "" {
		return r, nil
	}
	if r.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, err
	}
	if err := r.load(); err != nil {
		r.file.Close()
		return nil, err
	}
	return r, nil
}

func (r *Record) load() error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(r.file, info.Size())) // A device has no end.
	if err != nil {
		return err
	}
	text, _ := text.Decode("", data)
	number := 0
	for line := range strings.Lines(text) {
		var entry recorded
		number, line = number+1, strings.TrimSpace(line)
		if json.Unmarshal([]byte(line), &entry) == nil && entry.Call != "" {
			r.replies[entry.Call] = entry
		} else if !strings.HasPrefix(line, lineStart) && !strings.HasPrefix(lineStart, line) { // One that was cut short is asked again.
			return fmt.Errorf("%s, line %d: this is no recorded reply; name a file that eval wrote, or a new one", r.file.Name(), number)
		}
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		_, err = r.file.WriteString("\n")
	}
	return err
}

// Close closes the file.
func (r *Record) Close() error {
	if r.file == nil {
		return nil
	}
	return r.file.Close()
}

var errNotRecorded = failure.New("no reply is recorded", "ask the model").Because(failure.ErrUnavailable)

// A recording is the record as one item uses it. Unless live, what it lacks is not asked.
type recording struct {
	*Record
	live bool
	// missing counts the calls that had no reply in the record, and failed those that then got none.
	missing, failed int
}

// key is a digest of all that shapes a reply, with the call's place, which tells five samples apart.
// Users' records are found by it, so it must not change.
func (r *Record) key(c source.Call) string {
	name := c.Entry.Text
	if c.Entry.Kind == "command" {
		name += " " + r.command
	}
	settings := fmt.Sprintf("%q %q %q %d %g %q\n", name, c.ID, c.System, c.Budget(), c.Temperature, c.Stop)
	return append(model.Text{settings}, c.Text()...).Digest()
}

func (r *recording) Find(c source.Call) (model.Outcome, bool) {
	if !c.Entry.HasModel() {
		return model.Outcome{}, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	entry, found := r.replies[r.key(c)]
	if !found {
		r.missing++
		return model.Outcome{Failure: errNotRecorded}, !r.live
	}
	r.served[c.Entry.Text], r.used[entry.Call] = true, true
	return model.Outcome{Reply: entry.Reply, Source: entry.Source}, true
}

func (r *recording) Keep(c source.Call, o model.Outcome) {
	if !c.Entry.HasModel() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !o.Replied() {
		r.failed++
		return
	}
	entry := recorded{r.key(c), o.Source, o.Reply}
	r.replies[entry.Call], r.served[c.Entry.Text] = entry, true
	if r.file != nil && r.unwritten == nil {
		r.unwritten = json.NewEncoder(r.file).Encode(entry)
	}
}

// unused counts the replies that no call has found so far.
func (r *Record) unused() int { return len(r.replies) - len(r.used) }

func (r *Record) failure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.unwritten
}

func (r *Record) models() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.served))
}
