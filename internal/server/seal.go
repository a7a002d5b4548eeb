package server

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/model"
)

const stateLifetime = 30 * time.Minute

var (
	errForeignState = failure.New("invalid requestState",
		"it was altered, is for other arguments, or is from a process with another --state-key; call again without it")
	errExpiredState = failure.New("expired requestState", "it lasts 30 minutes; call again without it")
)

// A sealer lets a client carry a round trip's state without reading it,
// changing it or using it for another call.
type sealer struct{ aead cipher.AEAD }

type envelope struct {
	Expires time.Time
	Trip    roundTrip
}

func newSealer(secret string) sealer {
	if secret == "" {
		secret = rand.Text()
	}
	// Change the label with the state's shape, so that replicas of two releases refuse each other's.
	key := sha256.Sum256([]byte("mirror-mcp requestState 2\x00" + secret))
	block, _ := aes.NewCipher(key[:]) // Neither call fails with a key of this size.
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer{aead}
}

func (s sealer) seal(trip roundTrip, request mirror.Request) (string, error) {
	plain, err := compact(envelope{time.Now().Add(stateLifetime), trip})
	if err != nil {
		return "", err
	}
	return base64.RawURLEncoding.EncodeToString(s.aead.Seal(plain[:0], nil, plain, digest(request))), nil
}

func (s sealer) open(token string, request mirror.Request) (roundTrip, error) {
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(token)
	if err != nil || strings.ContainsAny(token, "\r\n") { // The decoder skips line breaks.
		return roundTrip{}, errForeignState
	}
	plain, err := s.aead.Open(sealed[:0], nil, sealed, digest(request))
	var e envelope
	if err != nil || json.Unmarshal(plain, &e) != nil {
		return roundTrip{}, errForeignState
	}
	if time.Now().After(e.Expires) {
		return roundTrip{}, errExpiredState
	}
	return e.Trip, nil
}

// compact is [json.Marshal], less the six bytes that it takes for each < and &.
func compact(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return out.Bytes(), err
}

// digest is of the arguments as read, so a client may reorder or respace them.
func digest(request mirror.Request) []byte {
	for _, text := range []*string{&request.Question, &request.Context, &request.Answer, &request.Diff, &request.SystemPrompt, &request.UserPrompt} {
		*text = model.Text{*text}.Digest() // The encoder would copy it.
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(request) // Only NaN fails, and no state is sealed for it.
	return hash.Sum(nil)
}
