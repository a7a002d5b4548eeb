package material

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/text"
)

// A patch is one file's part of a unified diff.
type patch struct {
	path string
	// text is not kept if there is a refusal.
	text    []byte
	refusal error

	// old is the path before the change. git is set for a patch that git wrote, and so framed.
	old         string
	git, inBody bool
}

// splitDiff calls use with each file's patch. What comes before the first, such as a commit's message, goes with it.
func splitDiff(diff io.Reader, use func(patch) error) error {
	lines := bufio.NewReaderSize(diff, 64<<10)
	var p patch
	whole := true // The last read ended a line.
	for {
		line, err := lines.ReadSlice('\n')
		startsLine := whole
		if whole = err == nil; err == bufio.ErrBufferFull { //nolint:errorlint // ReadSlice does not wrap it.
			err = nil
		}
		if startsLine && (len(line) > 0 && p.mayEndAt(line) || !p.inBody) {
			line = bytes.Clone(line) // Peeking may move it.
			if next, _ := lines.Peek(4); p.path != "" && p.endsAt(string(line), string(next)) {
				if err := use(p); err != nil {
					return err
				}
				p = patch{}
			}
			if !p.inBody {
				p.readHeader(strings.TrimRight(string(line), "\r\n"))
			}
		}
		if len(p.text) > model.MaxMessageBytes {
			p.refusal, p.text = oversized, nil
		}
		if p.refusal == nil {
			p.text = append(p.text, line...)
		}
		if err != nil && p.path != "" {
			return use(p)
		}
		if err != nil {
			return nil
		}
	}
}

func (p *patch) mayEndAt(line []byte) bool {
	return line[0] == 'd' || line[0] == '*' || line[0] == 'B' || !p.git && line[0] == '-'
}

// endsAt reports whether a line starts another patch.
func (p *patch) endsAt(line, next string) bool {
	return strings.HasPrefix(line, "diff ") || strings.HasPrefix(line, unmergedPath) ||
		p.inBody && (strings.HasPrefix(line, "Binary files ") || strings.HasPrefix(line, "--- ") && next == "+++ ")
}

const unmergedPath = "* Unmerged path "

var (
	binaryPaths = text.Pattern(`^Binary files .* and (.*) differ$`)
)

func (p *patch) readHeader(line string) {
	field, value := "", ""
	for _, prefix := range []string{"diff --git ", "diff --cc ", "--- ", "+++ ", "rename from ", "rename to ", "copy from ", "copy to ", unmergedPath} {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			field, value = prefix, rest
		}
	}
	switch name := pathIn(value); {
	case field == "diff --git ":
		p.git, p.path = true, samePath(value)
	case field == "diff --cc ", field == "rename to ", field == "copy to ":
		p.git, p.path = true, name
	case field == "rename from ", field == "copy from ":
		p.old = name
	case field == unmergedPath:
		p.path, p.refusal = name, unmerged
	case field == "--- " && !p.git:
		p.old = strings.TrimPrefix(name, "a/")
	case field == "+++ " && !p.git:
		p.path = cmp.Or(strings.TrimPrefix(name, "b/"), p.old)
	case p.path != "" && strings.HasPrefix(line, "@@"):
		p.inBody = true
	case binaryPaths().MatchString(line), line == "GIT binary patch":
		p.path, p.inBody = cmp.Or(p.path, binaryPaths().ReplaceAllString(line, "$1")), true
		p.refusal = cmp.Or(p.refusal, error(binaryFile))
	}
	if p.path != "" && p.refusal == nil {
		p.refusal = refuseName(p.path)
	}
	if isSecret(p.old) {
		p.refusal = secretFile
	}
}

// pathIn reads a path as git and diff write one: perhaps quoted, and perhaps with a time after a tab.
func pathIn(value string) string {
	value, _, _ = strings.Cut(value, "\t")
	if unquoted, err := strconv.Unquote(value); err == nil && value[0] == '"' {
		value = unquoted
	}
	if value == "/dev/null" {
		return ""
	}
	return value
}

// samePath reads "a/NAME b/NAME", whatever its prefixes. For a rename, a later line gives the name.
func samePath(pair string) string {
	old, name := pathIn(pair[:len(pair)/2]), pathIn(strings.TrimPrefix(pair[len(pair)/2:], " "))
	if _, rest, found := strings.Cut(name, "/"); found && old != name && strings.HasSuffix(old, "/"+rest) {
		return rest
	}
	if old == name {
		return name
	}
	return pathIn(strings.TrimPrefix(pair[strings.LastIndexByte(pair, ' ')+1:], "b/"))
}
