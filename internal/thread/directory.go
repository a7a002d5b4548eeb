package thread

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const fileExtension = ".jsonl"

// A directory keeps each thread in a file of its own, which is only ever appended to.
type directory string

func openDirectory(path string) (Store, error) {
	// No shell stands between a host's configuration and us to expand this.
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		path = filepath.Join(home, rest)
	}
	return directory(path), nil
}

// path is the only place where an id becomes a path.
func (d directory) path(id string) (string, error) {
	if !validID(id) {
		return "", ErrNotFound
	}
	return filepath.Join(string(d), id+fileExtension), nil
}

func (d directory) Append(ctx context.Context, id string, turn Turn) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	return d.withFile(ctx, id, os.O_RDWR|os.O_CREATE, func(f *os.File, data []byte, turns []Turn) error {
		if hasTurn(turns, turn.ID) {
			return nil
		}
		line, err := encodeAppend(data, turn)
		if err != nil {
			return err
		}
		if _, err := f.Write(line); err != nil {
			return err
		}
		return f.Sync()
	})
}

func (d directory) Load(ctx context.Context, id string) (turns []Turn, err error) {
	err = d.withFile(ctx, id, os.O_RDONLY, func(_ *os.File, _ []byte, stored []Turn) error {
		turns = stored
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(turns) == 0 {
		return nil, ErrNotFound
	}
	return turns, err
}

// withFile locks a thread's file, reads it to its end and calls use.
func (d directory) withFile(ctx context.Context, id string, flag int, use func(*os.File, []byte, []Turn) error) (err error) {
	path, err := d.path(id)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(path, flag, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if err := lock(ctx, f); err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, err)
	}
	data, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	turns, err := decodeFile(data)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return use(f, data, turns)
}

func (d directory) List(context.Context) ([]string, error) {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), fileExtension); ok && validID(id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func (d directory) Delete(_ context.Context, id string) error {
	path, err := d.path(id)
	if err != nil {
		return err
	}
	if err = os.Remove(path); errors.Is(err, fs.ErrNotExist) {
		return ErrNotFound
	}
	return err
}
