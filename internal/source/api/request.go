package api

import (
	"bytes"
	"crypto/rand"
	"io"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
)

type object = map[string]any

// A request is a prompt as this model is known to take it.
type request struct {
	model.Prompt
	model     string
	maxTokens int
	quirks    quirk
}

// temperature is nil for a model that takes none.
func (r request) temperature() *float64 {
	if r.quirks.has(noTemperature) {
		return nil
	}
	return &r.Temperature
}

// An encoder writes these where the prompt's text goes. [request.body] streams
// the text in, so that eight calls at once do not hold eight copies of it.
var (
	sharedText = "shared" + rand.Text()
	ownText    = "own" + rand.Text()
	wholeText  = sharedText + ownText
)

func (r request) body(frame []byte) io.Reader {
	start, rest, _ := bytes.Cut(frame, []byte(sharedText))
	middle, end, _ := bytes.Cut(rest, []byte(ownText))
	return io.MultiReader(bytes.NewReader(start), r.Shared.Escaped(), bytes.NewReader(middle), r.Own.Escaped(), bytes.NewReader(end))
}

// content returns the message: its text, or two parts of which the shared one is marked for the cache.
func (r request) content(partType, mark string, value any) any {
	if !r.Cache {
		return wholeText
	}
	if !slices.ContainsFunc(r.Own, func(piece string) bool { return strings.TrimSpace(piece) != "" }) { // Anthropic rejects a blank part.
		return []object{{"type": partType, "text": wholeText, mark: value}}
	}
	return []object{{"type": partType, "text": sharedText, mark: value}, {"type": partType, "text": ownText}}
}
