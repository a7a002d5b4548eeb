package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"strings"
	"unicode/utf8"
)

// A Text is a text in pieces, so that many prompts can hold one copy of the material.
type Text []string

func (t Text) String() string { return strings.Join(t, "") }

// Len returns the text's length in bytes.
func (t Text) Len() (n int) {
	for _, piece := range t {
		n += len(piece)
	}
	return n
}

// EstimateTokens stands in for a source's count: four ASCII characters to a
// token, and one token for any other character.
func EstimateTokens(text string) int {
	quarters := 0
	for _, r := range text {
		if r < utf8.RuneSelf {
			quarters++
		} else {
			quarters += 4
		}
	}
	return (quarters + 3) / 4
}

// Tokens is [EstimateTokens] of the whole.
func (t Text) Tokens() (n int) {
	for _, piece := range t {
		n += EstimateTokens(piece)
	}
	return n
}

// Digest tells one text from another.
func (t Text) Digest() string {
	hash := sha256.New()
	_, _ = io.Copy(hash, struct{ io.Reader }{t.Reader()}) // Hiding WriteTo keeps it from copying each piece whole.
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Reader reads the text without joining it.
func (t Text) Reader() io.Reader {
	var pieces []io.Reader
	for _, piece := range t {
		pieces = append(pieces, strings.NewReader(piece))
	}
	return io.MultiReader(pieces...)
}

// Escaped reads the text as it stands inside a JSON string, a little at a time.
func (t Text) Escaped() io.Reader { return &escaper{rest: t} }

type escaper struct {
	rest  Text
	piece string
	ready bytes.Buffer
}

func (e *escaper) Read(p []byte) (int, error) {
	for e.ready.Len() == 0 {
		if e.piece == "" && len(e.rest) == 0 {
			return 0, io.EOF
		}
		if e.piece == "" {
			e.piece, e.rest = e.rest[0], e.rest[1:]
		}
		size := min(len(e.piece), 16<<10)
		for extra := 0; extra < utf8.UTFMax && size < len(e.piece) && !utf8.RuneStart(e.piece[size]); extra++ {
			size++
		}
		encoder := json.NewEncoder(&e.ready)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(e.piece[:size]) // A string always encodes.
		e.piece = e.piece[size:]
		e.ready.Truncate(e.ready.Len() - len("\"\n"))
		e.ready.Next(len(`"`))
	}
	return e.ready.Read(p)
}
