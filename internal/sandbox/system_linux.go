package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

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

// closeInheritedOnExec keeps from a script the files and sockets that our own parent left open. Bubblewrap would hand them on.
func closeInheritedOnExec() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// ownDevices gives root's script device files of its own, made in a folder. As their owner, it could change the modes of the host's.
func ownDevices(folder string) (mounts []mount) {
	var fs unix.Statfs_t
	if os.Getuid() != 0 || unix.Statfs(folder, &fs) != nil || fs.Flags&unix.ST_NODEV != 0 {
		return nil
	}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		var host unix.Stat_t
		device, file := "/dev/"+name, filepath.Join(folder, name)
		if unix.Stat(device, &host) == nil && unix.Mknod(file, host.Mode, int(host.Rdev)) == nil {
			mounts = append(mounts, mount{device, own, []string{"--dev-bind", file, device}})
		}
	}
	return mounts
}
