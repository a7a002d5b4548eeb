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

// minSecret spares placeholder keys such as "none", which are also words.
const minSecret = 8

// secretsIn goes by the variables' names, since a program inherits them all.
func secretsIn(environ []string) secrets {
	var found secrets
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		last := name[strings.LastIndex(name, "_")+1:]
		value = strings.TrimSpace(value)
		if len(value) >= minSecret && slices.Contains([]string{"KEY", "TOKEN", "SECRET", "PASSWORD"}, last) {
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
