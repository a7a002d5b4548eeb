package provider

import (
	"cmp"
	"slices"
	"strings"
)

// firstSet returns the value of the first of the variables that is not blank.
func firstSet(environ []string, names ...string) string {
	for _, name := range names {
		for _, entry := range slices.Backward(environ) {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				if value = strings.TrimSpace(value); value != "" {
					return value
				}
				break
			}
		}
	}
	return ""
}

// secrets are values that a source may echo and that we must not repeat.
type secrets []string

// Hiding a value that is also a word would spoil replies, so placeholder keys
// such as "none" are spared, and so are passwords such as "postgres".
const (
	minAPIKey      = 8
	minOtherSecret = 20
)

// secretsIn goes by the variables' names, since a program inherits them all.
func secretsIn(environ []string) secrets {
	var found secrets
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		value = strings.TrimSpace(value)
		soundsSecret := slices.Contains([]string{"KEY", "TOKEN", "SECRET", "PASSWORD"}, name[strings.LastIndex(name, "_")+1:])
		if strings.HasSuffix(name, "_API_KEY") && len(value) >= minAPIKey || soundsSecret && len(value) >= minOtherSecret {
			found = append(found, value)
		}
	}
	// One may hold another.
	slices.SortFunc(found, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return found
}

func (s secrets) hide(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}
