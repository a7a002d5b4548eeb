// Package transcript reads a host's record of a session, from its end, into steps that are the same for every host.
package transcript

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// window is how much of a transcript's end is read. It bounds both time and memory.
	window = 4 << 20
	// patience is how long a host may take to write the end of the turn.
	// Claude Code and Copilot CLI do so a tenth of a second after they call the hook.
	patience = time.Second
)

// A Format is how one host writes its transcripts.
type Format struct {
	// Program is the host's name as a cli/ source.
	Program string

	// injected matches what the host adds to the user's messages, or sends in their place.
	injected  func() *regexp.Regexp
	newReader func() reader
}

// A Source is a transcript, and what is needed to read it.
type Source struct {
	Format Format
	Path   string
	// Dir is where the agent works. Project, if known, is the project's folder, and Dir may be one below it.
	Dir, Project string
	// Message is the agent's last, if the host has told it.
	Message *string
}

// A Turn is an agent's last message, and all that led up to it.
type Turn struct {
	Message string

	source Source
	reader reader
	// unread is the window, less the lines that have become steps. If cut, there are more before it.
	unread []byte
	cut    bool
	// steps are those read so far, the last first.
	steps []Step
}

// Read reads the transcript, once the host has written the last message to it.
func Read(ctx context.Context, source Source) (*Turn, error) {
	for limit := time.Now().Add(patience); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		t := &Turn{source: source, reader: source.Format.newReader()}
		written, err := t.load()
		late := time.Now().After(limit)
		switch {
		case source.Message != nil && (written || late && err == nil):
			t.Message = *source.Message
			return t, nil
		case written:
			return t, nil
		case err != nil && (late || !errors.Is(err, os.ErrNotExist) || source.Path == ""):
			return nil, err
		case late:
			return nil, errors.New("the transcript does not end in a message of the agent's")
		}
	}
	return nil, context.Cause(ctx)
}

// Peek reads the transcript as it is, of a turn that may not have ended.
func Peek(source Source) (*Turn, error) {
	t := &Turn{source: source, reader: source.Format.newReader()}
	_, err := t.load()
	return t, err
}

// load reads the window, and reports whether it ends in the turn's last message.
func (t *Turn) load() (written bool, err error) {
	info, err := os.Stat(t.source.Path)
	if err != nil {
		return false, err
	}
	if !info.Mode().IsRegular() {
		return false, errors.New("the transcript is not a file")
	}
	file, err := os.Open(t.source.Path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	t.unread, t.cut = make([]byte, min(info.Size(), window)), info.Size() > window
	if _, err := file.ReadAt(t.unread, info.Size()-int64(len(t.unread))); err != nil {
		return false, err
	}
	if t.cut {
		_, t.unread, _ = bytes.Cut(t.unread, []byte("\n"))
	}
	if t.readLine() != nil { // The host is still writing it.
		t.steps = []Step{{Act: Unknown}}
	}
	for s, err := range t.Backward() {
		t.Message = s.Text
		sent := t.source.Message
		return s.Act == Said && (sent == nil || strings.HasSuffix(strings.TrimSpace(*sent), strings.TrimSpace(s.Text))), err
	}
	return false, nil
}

// Backward yields the steps, the last first. It decodes no more lines than are asked for.
func (t *Turn) Backward() iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		for i := 0; ; i++ {
			for i == len(t.steps) && len(t.unread) > 0 {
				if err := t.readLine(); err != nil {
					yield(Step{}, fmt.Errorf("a line of the transcript is not as %s writes them: %w", t.source.Format.Program, err))
					return
				}
			}
			if i == len(t.steps) {
				break
			}
			if !yield(t.steps[i], nil) {
				return
			}
		}
		if t.cut {
			yield(Step{Act: Unknown}, nil)
		}
	}
}

// readLine turns the last unread line into steps.
func (t *Turn) readLine() error {
	start := bytes.LastIndexByte(t.unread, '\n') + 1
	line := bytes.TrimSpace(bytes.TrimPrefix(t.unread[start:], []byte("\uFEFF")))
	if t.unread = t.unread[:max(start-1, 0)]; len(line) == 0 {
		return nil
	}
	steps, err := t.reader.read(line)
	slices.Reverse(steps)
	t.steps = append(t.steps, steps...)
	return err
}
