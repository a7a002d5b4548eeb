package sandbox

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	// interval is how often a script is measured.
	interval = 25 * time.Millisecond
	// threadsEach is how many threads count as one process, since they use up the same ids.
	threadsEach = 16
)

// A watcher measures a sandbox from outside. An rlimit would bind each process alone, and root's not at all.
type watcher struct {
	// proc is the sandbox's own /proc. disks are its file systems in memory, which hold all that it writes.
	proc  *os.Root
	disks []*os.File
}

func newWatcher(root string, mounts []mount) (w *watcher, err error) {
	w = new(watcher)
	if w.proc, err = os.OpenRoot(root + "/proc"); err != nil {
		return nil, err
	}
	disks := []string{"/", "/dev"}
	for _, m := range mounts {
		if m.args[0] == "--tmpfs" {
			disks = append(disks, m.path)
		}
	}
	for _, path := range disks {
		disk, err := os.Open(root + path)
		if err != nil {
			w.close()
			return nil, err
		}
		w.disks = append(w.disks, disk)
	}
	return w, nil
}

func (w *watcher) close() {
	_ = w.proc.Close()
	for _, disk := range w.disks {
		_ = disk.Close()
	}
}

// until stops the script at a limit, and returns once it and all that it started have ended.
func (w *watcher) until(ended <-chan error, limits Limits, stop context.CancelCauseFunc) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for running := true; running; {
		select {
		case <-ended:
			running = false // The disks outlast it, so a last look sees what a quick script wrote.
		case <-ticker.C:
		}
		if err := w.check(limits); err != nil {
			stop(err)
		}
	}
	// The kernel kills what is left, a moment after bubblewrap.
	for patience := time.Now().Add(5 * time.Second); len(w.processes()) > 0 && time.Now().Before(patience); {
		time.Sleep(time.Millisecond)
	}
}

// processes returns the ids of the script's. The first in the sandbox is bubblewrap's own.
func (w *watcher) processes() (ids []string) {
	entries, _ := fs.ReadDir(w.proc.FS(), ".")
	for _, entry := range entries {
		if id, _ := strconv.Atoi(entry.Name()); id > 1 {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

func (w *watcher) check(limits Limits) error {
	var memory, threads, written int64
	ids := w.processes()
	for _, id := range ids[:min(len(ids), limits.Processes)] {
		status, _ := w.proc.ReadFile(id + "/status") // It may have ended.
		for line := range strings.Lines(string(status)) {
			name, value, _ := strings.Cut(line, ":")
			n, _ := strconv.ParseInt(strings.Trim(value, "\t kB\n"), 10, 64)
			switch name {
			case "RssAnon", "RssShmem", "VmSwap":
				memory += n << 10
			case "Threads":
				threads += n
			}
		}
	}
	for _, disk := range w.disks {
		written += usedBytes(disk)
	}
	switch {
	case len(ids) > limits.Processes || threads > threadsEach*int64(limits.Processes):
		return overLimit(fmt.Sprint(limits.Processes, " processes"))
	case memory > limits.Memory:
		return overLimit(size(limits.Memory) + " of memory")
	case written > limits.Written:
		return overLimit(size(limits.Written) + " written")
	}
	return nil
}
