// Package thread keeps the turns of a thread, and picks what a model is shown of them.
package thread

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/text"
)

// A Turn is one finished reflection. Its JSON is a stored format: see docs/threads.md.
type Turn struct {
	ID       string    `json:"id"`
	Time     time.Time `json:"time"`
	Strategy string    `json:"strategy"`
	Source   string    `json:"source"`
	Question string    `json:"question"`
	Answer   string    `json:"answer,omitempty"`
	// Reflection is empty for a guided turn: no model wrote the worksheet.
	Reflection string   `json:"reflection,omitempty"`
	Verdict    string   `json:"verdict,omitempty"`
	Confidence *float64 `json:"confidence,omitempty"`
	// Findings are as the result had them.
	Findings        json.RawMessage `json:"findings,omitempty"`
	TokensUsed      int             `json:"tokens_used,omitempty"`
	InputTokens     int             `json:"input_tokens,omitempty"`
	CachedTokens    int             `json:"cached_tokens,omitempty"`
	TokensEstimated bool            `json:"tokens_estimated,omitempty"`

	// After is the [Excerpt.Newest] that the reflection began with, if any. A replay's
	// first copy can only come after that turn, so [Store.Append] looks no further back.
	After string `json:"-"`
}

// Encode writes the turn as a line of JSON, as it is stored.
func (t Turn) Encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(t)
}

// ErrNotFound means that no thread has the id, or that it has expired.
var ErrNotFound = errors.New("no such thread")

// A Store keeps threads. It is safe for concurrent use.
type Store interface {
	// Append adds a turn to a thread, which it starts if need be.
	// It does nothing if the thread has a turn of that ID already.
	Append(ctx context.Context, id string, turn Turn) error
	// Load returns what it takes to continue a thread, or [ErrNotFound]. It reads only the thread's end.
	Load(ctx context.Context, id string) (Excerpt, error)
	// Delete removes a thread, or returns [ErrNotFound].
	Delete(ctx context.Context, id string) error
}

// An Archive is a store that keeps each turn whole, and outlives the process.
type Archive interface {
	Store
	// List returns the ids of all threads, in no order.
	List(ctx context.Context) ([]string, error)
	// Read passes a thread's turns to use, oldest first, and holds few at a time.
	// It returns use's first error, or [ErrNotFound]. A slow use delays no writer.
	Read(ctx context.Context, id string, use func(Turn) error) error
}

// Open returns the store that a --store value names. It touches neither the
// disk nor the network.
func Open(location string) (Store, error) {
	switch {
	case location == "memory":
		return NewMemory(), nil
	case strings.HasPrefix(location, "redis://"), strings.HasPrefix(location, "rediss://"):
		return openRedis(location)
	case location == "", addressPattern().MatchString(location):
		return nil, errors.New("give memory, a directory, or a redis:// or rediss:// address")
	default:
		return openDirectory(location)
	}
}

// addressPattern keeps a mistyped address, such as localhost:6379, from becoming a directory.
var addressPattern = text.Pattern(`://|^redis:|:\d+$`)

// NewID returns 80 random bits, in lower case since some file systems fold it.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

var idPattern = text.Pattern(`^[a-z2-7]{16}$`)

func validID(id string) bool { return idPattern().MatchString(id) }
