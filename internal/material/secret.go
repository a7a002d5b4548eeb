package material

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// The patterns are for a name in lower case.
var (
	secretFolders = []string{".git", ".ssh", ".gnupg", ".aws", ".kube"}
	secretPaths   = []string{"/.docker/config.json", "/.config/gcloud/", "/.config/gh/hosts.yml", "/.oci/"}
	secretNames   = []string{
		"*.env", ".dev.vars", ".npmrc", ".netrc", "_netrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials",
		"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx",
		"credentials", "credentials.json", ".credentials.json", "credentials.toml", "secrets.json", "secrets.toml", "secrets.yml", "secrets.yaml",
		"*.tfstate", "*.tfstate.*", ".terraformrc", "credentials.tfrc.json", ".vault-token",
		".dockercfg", "*.dockerconfigjson", "kubeconfig", "*.kubeconfig", "kubeconfig.y*ml", "kubeconfig.json",
		"application_default_credentials.json", "client_secret*.json", "credentials.db", "access_tokens.db", ".boto", ".s3cfg", "*_accesskeys.csv",
		"accesstokens.json", "msal_token_cache.*", "service_principal_entries.json",
	}
	publicNames = []string{"*.example", "*.sample", "*.template", "*.dist", "*.pub", "example.env", "sample.env"}
)

// IsSecret reports whether a path holds secrets by convention. A folder's ends in a slash.
func IsSecret(name string) bool {
	name = "/" + strings.ToLower(name)
	base := name[strings.LastIndexByte(name, '/')+1:]
	for part := range strings.SplitSeq(name, "/") {
		if slices.Contains(secretFolders, part) {
			return true
		}
	}
	return slices.ContainsFunc(secretPaths, func(path string) bool { return strings.Contains(name, path) }) ||
		(strings.HasPrefix(base, ".env") || !IsSource(base) && matches(secretNames, base)) && !matches(publicNames, base)
}

// HoldsSecret reports whether a file is one that is never sent, by its name or by what is in it.
func HoldsSecret(name string, data []byte) bool {
	_, _, err := decode(name, data)
	return IsSecret(name) || errors.Is(err, privateKey) || errors.Is(err, secretFile)
}

// refuseText returns why a file's text, or its patch, is left out, or nil.
func refuseText(name, content string) error {
	switch {
	case holdsPrivateKey(content):
		return privateKey
	case !IsSource(name) && !IsProse(name) && !matches(publicNames, strings.ToLower(path.Base(name))) && holdsCredentials(content):
		return secretFile
	}
	return nil
}

// keyBlock is the end of a key's first line, and then its data: at once, or past any quoting if it can be nothing else.
var keyBlock = text.Pattern(`(?s)^PRIVATE KEY[A-Z ]*-----(?:(?:\\[rn]|[\s"'+-])+(?:[\w+/]{16}|[\w-]+: |[\w+/=]+\s+\W?-----END)|` +
	`.{0,200}?(?:[A-Za-z0-9+/]{48}|(?:MI[A-Z]|MHc|MC4C|b3BlbnNz)[A-Za-z0-9+/]{12}))`)

func holdsPrivateKey(content string) bool {
	for at := 0; ; at++ {
		next := strings.Index(content[at:], "PRIVATE KEY")
		if next < 0 {
			return false
		}
		at += next
		if strings.Contains(content[max(at-24, 0):at], "-BEGIN ") && keyBlock().MatchString(content[at:min(at+2000, len(content))]) {
			return true
		}
	}
}

// credentials are the files that Docker, Kubernetes and the clouds' tools write, whatever they were then called.
var credentials = []struct {
	word  string
	shape func() *regexp.Regexp
}{
	{`"auths"`, text.Pattern(`"(?:auth|identitytoken|password)":\s*"[^"$<{]{8}`)},
	{"clusters", text.Pattern(`(?s)kind"?:\s*"?Config\b.*\s"?(?:client-key-data|token|password|refresh-token)"?:\s*"?[\w+/.-]{8}`)},
	{"aws_secret_access_key", text.Pattern(`(?m)^[ +-]?aws_secret_access_key\s*=\s*[\w+/]{40}\s*$`)},
	{`"authorized_user"`, text.Pattern(`"refresh_token":\s*"[^"$<{]{8}`)},
	{`"subscriptionId"`, text.Pattern(`"clientSecret":\s*"[^"$<{]{8}`)},
}

func holdsCredentials(content string) bool {
	for _, c := range credentials {
		if strings.Contains(content, c.word) && c.shape().MatchString(content) {
			return true
		}
	}
	return false
}
