package sandbox

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// tryLock takes a file for as long as it is open, unless another has it.
func tryLock(f *os.File) (bool, error) {
	err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// inodeBytes is about what an empty file takes in memory.
const inodeBytes = 1 << 10

// usedBytes returns how much is on the file system that a file lies in.
func usedBytes(f *os.File) int64 {
	var fs unix.Statfs_t
	_ = unix.Fstatfs(int(f.Fd()), &fs) // It cannot fail on an open folder in memory.
	return int64((fs.Blocks-fs.Bfree)*uint64(fs.Bsize) + (fs.Files-fs.Ffree)*inodeBytes)
}
