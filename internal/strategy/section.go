package strategy

import (
	"strings"
	"unicode/utf8"

	"github.com/toby/mirror-mcp/internal/text"
)

const (
	// sectionBytes is as much of a draft as one call audits. Given more, a model skips claims.
	sectionBytes = 4000
	// maxNamed bounds the sentences that are listed one by one as unchecked.
	maxNamed = 20
)

// A section is a stretch of the draft, and the claims that its auditors found there.
type section struct {
	text     string
	claims   []Claim
	auditors int
}

// cutDraft returns at most n sections that end where a sentence does, and what is left.
func cutDraft(draft string, n int) (sections []section, rest string) {
	for rest = draft; len(sections) < n && strings.TrimSpace(rest) != ""; {
		end := len(rest)
		if end > sectionBytes {
			for end = sectionBytes; end > sectionBytes-utf8.UTFMax && !utf8.RuneStart(rest[end]); {
				end--
			}
			if ends := sentenceEnd().FindAllStringIndex(rest[:end], -1); ends != nil {
				end = ends[len(ends)-1][1]
			}
		}
		if strings.TrimSpace(rest[:end]) != "" {
			sections = append(sections, section{text: rest[:end]})
		}
		rest = rest[end:]
	}
	if strings.TrimSpace(rest) == "" {
		rest = ""
	}
	return sections, rest
}

var sentenceEnd = text.Pattern(`\D[.!?] +|[。！？\n]`)

// uncheckedClaims names what no auditor got to, by its sentences. The last entry stands for all that remains.
func uncheckedClaims(s string) (claims []Claim) {
	for s != "" {
		end := len(s)
		if at := sentenceEnd().FindStringIndex(s); at != nil && len(claims) < maxNamed {
			end = at[1]
		}
		if sentence := strings.TrimSpace(s[:end]); sentence != "" {
			claims = append(claims, Claim{Claim: text.Clip(sentence, 300), Status: Unchecked})
		}
		s = s[end:]
	}
	return claims
}
