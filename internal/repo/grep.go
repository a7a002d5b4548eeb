package repo

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A Match is a line that holds one of the words that were searched for.
type Match struct {
	Path string
	Line int
	Text string
}

// maxMatchBytes is the longest line that is reported. A longer one is data, or minified.
const maxMatchBytes = 4096

// openEnded is a word such as "btn-" or "/api", which a letter may follow or lead. Git would not find it as a whole word.
var openEnded = text.Pattern(`^\W|\W$`)

// Grep calls use with each line of a tree, under the prefix, that holds one of the words. It may also give some that hold one inside another.
func (r *Repo) Grep(ctx context.Context, tree string, words []string, use func(Match)) error {
	// With --text, no attribute hides a file.
	args := []string{"grep", "-n", "-z", "--text", "--no-color", "--no-column", "--no-textconv", "--no-recurse-submodules", "--fixed-strings"}
	if !slices.ContainsFunc(words, openEnded().MatchString) {
		args = append(args, "--word-regexp")
	}
	for _, word := range words {
		args = append(args, "-e", word)
	}
	// A partial clone would fetch each file that it lacks, one by one.
	err := r.With("GIT_NO_LAZY_FETCH=1").Stream(ctx, func(stdout io.Reader) error {
		for in := bufio.NewReaderSize(stdout, maxMatchBytes); ; {
			path, _ := in.ReadString(0)
			number, _ := in.ReadString(0)
			line, long, err := in.ReadLine()
			if err == nil && !long && !bytes.Contains(line, []byte{0}) {
				n, _ := strconv.Atoi(strings.TrimSuffix(number, "\x00"))
				use(Match{strings.TrimSuffix(strings.TrimPrefix(path, tree+":"), "\x00"), n, string(line)})
			}
			for long && err == nil {
				_, long, err = in.ReadLine()
			}
			if err != nil {
				return nil // Git's status says whether that was the end.
			}
		}
	}, slices.Concat(args, []string{tree}, within(r.Prefix))...)
	if errors.Is(err, ErrNo) {
		return nil
	}
	return err
}
