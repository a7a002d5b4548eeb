// Package diff reads unified diffs, as git and diff write them and as people paste them.
package diff

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

const maxPatchBytes = 32 << 20

// A Patch is one file's part of a unified diff.
type Patch struct {
	// Old is the path before the change, if the patch gives one.
	Path, Old string
	// Text is not kept if it is Binary or TooLarge.
	Text                                       []byte
	Binary, Unmerged, TooLarge, Added, Deleted bool

	// git is set for a patch that git wrote, and so framed.
	git, inBody bool
}

// Split calls use with each file's patch. What comes before the first, such as a commit's message, goes with it.
func Split(diff io.Reader, use func(Patch) error) error {
	lines := bufio.NewReaderSize(diff, 64<<10)
	var p Patch
	whole := true // The last read ended a line.
	for {
		line, err := lines.ReadSlice('\n')
		startsLine := whole
		if whole = err == nil; err == bufio.ErrBufferFull { //nolint:errorlint // ReadSlice does not wrap it.
			err = nil
		}
		if startsLine && (len(line) > 0 && p.mayEndAt(line) || !p.inBody) {
			line = bytes.Clone(line) // Peeking may move it.
			if next, _ := lines.Peek(4); p.Path != "" && p.endsAt(string(line), string(next)) {
				if err := use(p); err != nil {
					return err
				}
				p = Patch{}
			}
			if !p.inBody {
				p.readHeader(strings.TrimRight(string(line), "\r\n"))
			}
		}
		if len(p.Text) > maxPatchBytes {
			p.TooLarge, p.Text = true, nil
		}
		if !p.TooLarge && !p.Binary {
			p.Text = append(p.Text, line...)
		}
		if err != nil && p.Path != "" {
			return use(p)
		}
		if err != nil {
			return nil
		}
	}
}

func (p *Patch) mayEndAt(line []byte) bool {
	return line[0] == 'd' || line[0] == '*' || line[0] == 'B' || !p.git && line[0] == '-'
}

// endsAt reports whether a line starts another patch.
func (p *Patch) endsAt(line, next string) bool {
	return strings.HasPrefix(line, "diff ") || strings.HasPrefix(line, unmergedPath) ||
		p.inBody && (strings.HasPrefix(line, "Binary files ") || strings.HasPrefix(line, "--- ") && next == "+++ ")
}

const unmergedPath = "* Unmerged path "

var binaryPaths = text.Pattern(`^Binary files .* and (.*) differ$`)

func (p *Patch) readHeader(line string) {
	field, value := "", ""
	for _, prefix := range []string{"diff --git ", "diff --cc ", "diff --combined ", "--- ", "+++ ", "rename from ", "rename to ", "copy from ", "copy to ", unmergedPath} {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			field, value = prefix, rest
		}
	}
	p.Added = p.Added || strings.HasPrefix(line, "new file") || field == "--- " && pathIn(value) == ""
	p.Deleted = p.Deleted || strings.HasPrefix(line, "deleted file") || field == "+++ " && pathIn(value) == ""
	switch name := pathIn(value); {
	case field == "diff --git ":
		p.git, p.Path = true, samePath(value)
	case field == "diff --cc ", field == "diff --combined ", field == "rename to ", field == "copy to ":
		p.git, p.Path = true, name
	case field == "rename from ", field == "copy from ":
		p.Old = name
	case field == unmergedPath:
		p.Path, p.Unmerged = name, true
	case field == "--- " && !p.git:
		p.Old = strings.TrimPrefix(name, "a/")
	case field == "+++ " && !p.git:
		p.Path = cmp.Or(strings.TrimPrefix(name, "b/"), p.Old)
	case p.Path != "" && strings.HasPrefix(line, "@@"):
		p.inBody = true
	case binaryPaths().MatchString(line), line == "Binary files differ", line == "GIT binary patch":
		p.Path, p.inBody = cmp.Or(p.Path, binaryPaths().ReplaceAllString(line, "$1")), true
		p.Binary = true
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
