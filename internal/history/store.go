package history

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/text"
)

const (
	version = 1
	// header is the file's first line: the version, and the CRC-32 of all the others.
	header = "mirror-mcp findings %d %08x\n"
	// MaxClosedBytes bounds the records that are not open. Every review reads them, and most write them.
	MaxClosedBytes = 512 << 10
	// lockWait is how long a writer waits for one that is stuck.
	lockWait = 20 * time.Second
)

// ErrUnwritable is in the chain of the failure of a history that this process may not write. The fix is the caller's to name.
var ErrUnwritable = errors.New("the history cannot be written")

// A store is the history's folder. The file in it is replaced whole, so a reader needs no lock.
type store struct {
	dir string
	// records are those that were last loaded, and heading the line that stood over them.
	records []*record
	heading string
}

func (s *store) path(extension string) string { return filepath.Join(s.dir, "findings."+extension) }

// load returns the records, the oldest first. The caller may not change the list.
func (s *store) load() ([]*record, error) {
	heading, lines, err := s.read()
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, failure.New("the history cannot be read", "%v; fix that, or pass another folder or off as --history", err)
	case s.has(heading):
		return s.records, nil
	}
	records, written, ok := parse(heading, lines)
	if !ok { // An editor or git may have changed its encoding or its line ends, and nothing else.
		decoded, _ := text.Decode("", []byte(heading+lines))
		clean := strings.Join(strings.FieldsFunc(decoded, func(r rune) bool { return r == '\r' || r == '\n' }), "\n") + "\n"
		first, rest, _ := strings.Cut(clean, "\n")
		records, written, ok = parse(first, rest)
	}
	switch {
	case written > version:
		return nil, failure.New("the history is from a newer mirror-mcp", "%s has version %d, and is left as it is; upgrade, or pass another folder as --history", s.path("tsv"), written)
	case !ok:
		return nil, failure.New("the history is damaged", "%s is not as mirror-mcp wrote it, and is left as it is; restore it, or move it away to start again", s.path("tsv"))
	}
	s.records, s.heading = records, heading
	return records, nil
}

// has reports whether the records under a heading are those that were last loaded.
func (s *store) has(heading string) bool { return s.records != nil && heading == s.heading }

// read returns the file's first line, and the others unless they are known.
func (s *store) read() (heading, lines string, err error) {
	f, err := os.Open(s.path("tsv"))
	if err != nil {
		return "", "", err
	}
	defer f.Close()
	in := bufio.NewReaderSize(f, 64<<10)
	if heading, _ = in.ReadString('\n'); s.has(heading) { // An error comes again below.
		return heading, "", nil
	}
	var rest strings.Builder
	if info, err := f.Stat(); err == nil {
		rest.Grow(int(min(info.Size(), 64<<20)))
	}
	_, err = in.WriteTo(&rest)
	return heading, rest.String(), err
}

func parse(heading, lines string) (records []*record, written int, ok bool) {
	var sum uint32
	_, err := fmt.Sscanf(heading, header, &written, &sum)
	records = make([]*record, 0, strings.Count(lines, "\n"))
	for line := range strings.Lines(lines) {
		r, ok := parseRecord(line)
		if !ok {
			return nil, written, false
		}
		records = append(records, r)
	}
	return records, written, err == nil && written == version && sum == checksum(records)
}

func checksum(records []*record) (sum uint32) {
	var line []byte
	for _, r := range records {
		line = append(line[:0], r.String()...)
		sum = crc32.Update(sum, crc32.IEEETable, line)
	}
	return sum
}

// update replaces the records with what change makes of them, while no one else can.
func (s *store) update(ctx context.Context, change func([]*record) ([]*record, error)) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return unwritable(err)
	}
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(s.path("lock"))
	if _, err := lock.TryLockContext(waiting, 2*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return failure.New("the history is locked", "another mirror-mcp has held %s for %s; end it, and try again", s.path("lock"), lockWait)
	} else if err != nil {
		return cmp.Or(context.Cause(ctx), unwritable(err))
	}
	defer lock.Close()
	before, err := s.load()
	if err != nil {
		return err
	}
	after, err := change(slices.Clone(before))
	if err != nil || slices.EqualFunc(before, after, func(a, b *record) bool { return a == b || a.String() == b.String() }) {
		return err
	}
	if err := s.save(trim(after)); err != nil {
		return unwritable(err)
	}
	return nil
}

func unwritable(err error) error { return fmt.Errorf("%w: %w", ErrUnwritable, err) }

func (s *store) save(records []*record) error {
	// The folder may be in a work tree, where a review would show it to the reviewers.
	if ignore, err := os.OpenFile(filepath.Join(s.dir, ".gitignore"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_, _ = ignore.WriteString("/.gitignore\n/findings.tsv\n/findings.lock\n/findings.new\n")
		_ = ignore.Close()
	}
	f, err := os.OpenFile(s.path("new"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(f, 256<<10)
	fmt.Fprintf(out, header, version, checksum(records))
	for _, r := range records {
		_, _ = out.WriteString(r.String()) // Flush has its error.
	}
	if err := cmp.Or(out.Flush(), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(s.path("new"), s.path("tsv"))
}

// trim drops the oldest closed findings, and then the oldest dismissals, until the rest fit. The newest record always stays.
func trim(records []*record) []*record {
	excess := -MaxClosedBytes
	for _, r := range records {
		if r.state != finding.Open {
			excess += len(r.String())
		}
	}
	older, newest := records[:len(records)-1], records[len(records)-1]
	for _, states := range [][]string{{finding.Fixed, finding.Refuted}, {finding.Dismissed}} {
		older = slices.DeleteFunc(older, func(r *record) bool {
			drop := excess > 0 && slices.Contains(states, r.state)
			if drop {
				excess -= len(r.String())
			}
			return drop
		})
	}
	return append(older, newest)
}
