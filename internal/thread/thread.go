// Package thread keeps the turns of a thread, and picks what a model is shown of them.
package thread

import (
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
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
	Reflection string `json:"reflection,omitempty"`
}

// ErrNotFound means that no thread has the id, or that it has expired.
var ErrNotFound = errors.New("no such thread")

// A Store keeps threads. It is safe for concurrent use.
type Store interface {
	// Append adds a turn to a thread, which it starts if need be.
	// It does nothing if the thread has a turn of that ID already.
	Append(ctx context.Context, id string, turn Turn) error
	// Load returns a thread's turns, oldest first, or [ErrNotFound].
	Load(ctx context.Context, id string) ([]Turn, error)
	// List returns the ids of all threads, in no order.
	List(ctx context.Context) ([]string, error)
	// Delete removes a thread, or returns [ErrNotFound].
	Delete(ctx context.Context, id string) error
}

// Open returns the store that a --store value names. It touches neither the
// disk nor the network.
func Open(location string) (Store, error) {
	switch {
	case location == "memory":
		return NewMemory(), nil
	case strings.HasPrefix(location, "redis://"), strings.HasPrefix(location, "rediss://"):
		return openRedis(location)
	case location == "", looksLikeAddress(location):
		return nil, errors.New("give memory, a directory, or a redis:// or rediss:// address")
	default:
		return openDirectory(location)
	}
}

// looksLikeAddress keeps a mistyped address, such as localhost:6379, from becoming a directory.
var looksLikeAddress = regexp.MustCompile(`://|^redis:|:\d+$`).MatchString

// NewID returns 80 random bits, in lower case since some file systems fold it.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

var validID = regexp.MustCompile(`^[a-z2-7]{16}$`).MatchString

func hasTurn(turns []Turn, id string) bool {
	return slices.ContainsFunc(turns, func(t Turn) bool { return t.ID == id })
}
