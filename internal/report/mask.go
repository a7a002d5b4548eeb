package report

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/text"
)

const mask = "[masked]"

var (
	// issued are the tokens that say who issued them, and private keys.
	issued = text.Pattern(`(?:\b|\\[nt])((?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|[sr]k_(?:live|test)_|whsec_|xox[abeprs]-|pypi-AgE|AIza|ya29\.|SG\.|sk-)[\w.-]{16,}[A-Za-z0-9]` +
		`|(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)|(?s:-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+?)(?:-----END|$))`)
	// labelled are the values that stand where a secret does: in a URL, in a header, or under a secret's name.
	labelled = text.Pattern(`(?i)://[^\s/:@]*:([^\s/@${<]{6,})@|\b(?:bearer|basic) ([\w.~+/=-]{16,})|` +
		`(?:key|token|secret|passw(?:or)?d|pwd|credentials?)["']?\]?\s*(?::=|=>|[:=])\s*(?:["']([^\s"'${<]{8,})["']|([\w+/=-]{16,})(?:[\s,;"'` + "`" + `]|$))`)
	longWord = text.Pattern(`[\w+/-]{32,}=*`)
)

// secretsIn returns what looks like a token or a key.
func secretsIn(s string) (secrets []string) {
	for _, match := range issued().FindAllStringSubmatch(s, -1) {
		if secret := cmp.Or(match[1:]...); !isName(secret) {
			secrets = append(secrets, secret)
		}
	}
	for _, match := range labelled().FindAllStringSubmatch(s, -1) {
		if secret := cmp.Or(match[1:]...); !isName(secret) || match[1] != "" && secret != "password" {
			secrets = append(secrets, secret)
		}
	}
	return append(secrets, slices.DeleteFunc(longWord().FindAllString(s, -1), func(word string) bool { return !isRandom(word) })...)
}

// isName reports whether a value reads as words, such as npm_config_user_agent or "Authorization".
func isName(value string) bool {
	long := func(word string) bool { return len(word) > 19 }
	return !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("_-./", r) }) && !isRandom(value) &&
		!slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }), long)
}

// isRandom reports whether a word turns to a capital, or to or from a digit, more often than a name or a path does.
func isRandom(word string) bool {
	turns, last := 0, ' '
	for _, r := range word {
		if unicode.IsUpper(r) && unicode.IsLower(last) || unicode.IsDigit(r) && unicode.IsLetter(last) || unicode.IsLetter(r) && unicode.IsDigit(last) {
			turns++
		}
		last = r
	}
	return word != strings.ToLower(word) && 4*turns > len(word)
}

// masked returns a copy of a result that is fit to publish. A secret that is known by its place in one text is masked in all.
func masked(result *mirror.Result) *mirror.Result {
	r := *result
	r.Findings, r.Closed, r.Steps = slices.Clone(r.Findings), slices.Clone(r.Closed), slices.Clone(r.Steps)
	r.Metadata.Warnings, r.Metadata.Skipped = slices.Clone(r.Metadata.Warnings), slices.Clone(r.Metadata.Skipped)
	texts := []*string{&r.Reflection}
	for i := range r.Findings {
		f := &r.Findings[i]
		if texts = append(texts, &f.Title, &f.Detail, &f.Quote, &f.FirstTitle, &f.FirstDetail); f.Reproduction != nil {
			f.Reproduction = new(*f.Reproduction)
			texts = append(texts, &f.Reproduction.Script, &f.Reproduction.Output)
		}
	}
	for i := range r.Closed {
		texts = append(texts, &r.Closed[i].Title, &r.Closed[i].Reason)
	}
	for i := range r.Steps {
		texts = append(texts, &r.Steps[i].Question, &r.Steps[i].Answer)
	}
	for i := range r.Metadata.Warnings {
		texts = append(texts, &r.Metadata.Warnings[i])
	}
	for i := range r.Metadata.Skipped {
		texts = append(texts, &r.Metadata.Skipped[i].Reason)
	}
	maskAll(texts...)
	return &r
}

func maskAll(texts ...*string) {
	var secrets, pairs []string
	for _, s := range texts {
		secrets = append(secrets, secretsIn(*s)...)
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) }) // One may start with another.
	for _, secret := range secrets {
		pairs = append(pairs, secret, mask)
	}
	replacer := strings.NewReplacer(pairs...)
	for _, s := range texts {
		*s = replacer.Replace(*s)
	}
}

// maskedError returns why a review failed, fit to publish.
func maskedError(err error) string {
	why := err.Error()
	maskAll(&why)
	return why
}
