package material

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/diff"
	"github.com/toby/mirror-mcp/internal/text"
)

// A refusal is why a file is not sent.
type refusal struct {
	reason string
	// reviewable is set if the file may hold code that a review should have read.
	reviewable bool
}

func (r refusal) Error() string { return r.reason }

var (
	secretFile = refusal{reason: "may hold secrets"}
	privateKey = refusal{"holds a private key", true}
	lockFile   = refusal{reason: "a lock file"}
	binaryFile = refusal{reason: "binary"}
	emptyFile  = refusal{reason: "empty"}
	ignored    = refusal{reason: "ignored by git"}
	notAFile   = refusal{reason: "not a regular file"}
	outside    = refusal{reason: "outside the root"}
	link       = refusal{reason: "a link"}
	submodule  = refusal{"a repository of its own; pass it as directory", true}
	unmerged   = refusal{"has a merge conflict", true}
	oversized  = refusal{"over 32 MiB", true}
)

// The patterns are for a name in lower case.
var (
	secretFolders = []string{".git", ".ssh", ".gnupg", ".aws", ".kube"}
	secretNames   = []string{
		".env", ".env.*", ".env-*", "*.env", ".envrc", ".dev.vars", ".npmrc", ".netrc", "_netrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials",
		"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx",
		"credentials", "credentials.json", ".credentials.json", "credentials.toml", "secrets.json", "secrets.toml", "secrets.yml", "secrets.yaml",
		"*.tfstate", "*.tfstate.*",
	}
	publicNames = []string{"*.example", "*.sample", "*.template", "*.dist", "*.pub", "example.env", "sample.env"}
	lockNames   = []string{"*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*-lock.yaml", "*.lock.json", ".terraform.lock.hcl", "npm-shrinkwrap.json", "go.sum", "go.work.sum", "package.resolved"}
)

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

// isSecret reports whether a path holds secrets by convention. A folder's ends in a slash.
func isSecret(name string) bool {
	parts := strings.Split(strings.ToLower(name), "/")
	base := parts[len(parts)-1]
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(secretFolders, part) }) ||
		strings.HasSuffix("/"+strings.ToLower(name), "/.docker/config.json") || matches(secretNames, base) && !matches(publicNames, base)
}

// refuseName returns why a path that no one named is left out, or nil.
func refuseName(name string) error {
	switch {
	case isSecret(name):
		return secretFile
	case matches(lockNames, strings.ToLower(path.Base(name))):
		return lockFile
	}
	return nil
}

// keyBlock is a key's first line with its data after it, in a file, a diff or a JSON string.
var keyBlock = text.Pattern(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\\[rn]|[\s"'+-])+(?:[\w+/]{16}|[\w-]+: |[\w+/=]+\s+\W?-----END)`)

// refuseText returns why a text is left out, or nil.
func refuseText(s string) error {
	switch {
	case text.IsBinary(s):
		return binaryFile
	case strings.Contains(s, "PRIVATE KEY") && keyBlock().MatchString(s):
		return privateKey
	}
	return nil
}

var keyData = text.Pattern(`^[ +-][\w+/]{64,76}\s*$`)

// hasKeyData reports whether a diff has a line such as keys are made of.
func hasKeyData(diff []byte) bool {
	for line := range bytes.Lines(diff) {
		if len(line) > 64 && keyData().Match(line) {
			return true
		}
	}
	return false
}

// refusePatch returns why a file's patch is left out, or nil.
func refusePatch(p diff.Patch) error {
	switch {
	case isSecret(p.Old):
		return secretFile
	case p.Unmerged:
		return unmerged
	case refuseName(p.Path) != nil:
		return refuseName(p.Path)
	case p.Binary:
		return binaryFile
	case p.TooLarge:
		return oversized
	}
	return nil
}
