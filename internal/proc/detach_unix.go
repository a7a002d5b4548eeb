//go:build unix

package proc

import (
	"os"
	"strconv"
	"syscall"
)

// detached puts a child in a session of its own, and keeps from it the descriptors that we inherited.
func detached() *syscall.SysProcAttr {
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	return &syscall.SysProcAttr{Setsid: true}
}
