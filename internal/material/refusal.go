package material

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// A Skip is a path that was left out. Its JSON is public.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Reviewable is set if a review is not whole without it.
	Reviewable bool `json:"-"`
}

// Generated reports whether the path was left out as generated or vendored.
func (s Skip) Generated() bool { return s.Reason == generated.reason || s.Reason == vendored.reason }

func (m *Material) skip(path string, why refusal) {
	m.Skipped = append(m.Skipped, Skip{path, why.reason, why.reviewable})
}

// A refusal is why a file is not sent.
type refusal struct {
	reason string
	// reviewable is set if the file may hold code that a review should have read.
	reviewable bool
}

func (r refusal) Error() string { return r.reason }

var (
	secretFile = refusal{reason: "may hold secrets"}
	lockFile   = refusal{reason: "a lock file"}
	binaryFile = refusal{reason: "binary"}
	emptyFile  = refusal{reason: "empty"}
	ignored    = refusal{reason: "ignored by git"}
	notAFile   = refusal{reason: "not a regular file"}
	outside    = refusal{reason: "outside the root"}
	link       = refusal{reason: "a link"}
	excluded   = refusal{reason: "excluded"}
	generated  = refusal{reason: "generated"}
	vendored   = refusal{reason: "vendored"}
	pointer    = refusal{reason: repo.MovedPointer}

	secretSource = refusal{secretFile.reason, true}
	binarySource = refusal{"binary, although its name is that of source; save it as UTF-8", true}
	privateKey   = refusal{"holds a private key", true}
	unmerged     = refusal{"has a merge conflict", true}
	oversized    = refusal{"over 32 MiB", true}
	noRoom       = refusal{"past the limit of 4 MiB or 2,000 files; review less at once", true}
)

// maxFileBytes bounds a file that is read at all.
const maxFileBytes = 32 << 20

// refusalOf returns err as a reason to skip a file.
func refusalOf(err error) refusal {
	if known, ok := errors.AsType[refusal](err); ok {
		return known
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	return refusal{err.Error(), true}
}

// refuseName returns why a path that no one named is left out, or nil.
func refuseName(name string) error {
	switch {
	case IsSecret(name) && IsSource(name):
		return secretSource
	case IsSecret(name):
		return secretFile
	case matches(lockNames, strings.ToLower(path.Base(name))):
		return lockFile
	}
	return nil
}

// decode returns a file's text, or why it is left out. The warning says if some of it was not UTF-8.
func decode(name string, data []byte) (content, warning string, err error) {
	start, _ := text.Decode(name, data[:min(len(data), 8<<10)]) // Decoded whole, it could take three times its size.
	source := IsSource(name) || strings.HasPrefix(start, "#!")
	switch {
	case !source && text.IsBinary(start):
		return "", "", binaryFile
	case source && strings.Count(start, "\x00") > 1+len(start)/10: // More than a string or two can hold.
		return "", "", binarySource
	}
	if content, warning = text.Decode(name, data); !source && text.IsBinary(content) {
		return "", "", binaryFile
	}
	return content, warning, refuseText(name, content)
}
