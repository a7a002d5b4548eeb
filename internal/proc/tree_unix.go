//go:build unix

package proc

import (
	"cmp"
	"os/exec"
	"slices"
	"syscall"
)

// startTree starts cmd in a session of its own, and returns a function that ends all that it has
// started. A process group would not do, since programs such as timeout make their own.
func startTree(cmd *exec.Cmd, temporary []string) (end func(), err error) {
	dog := acquireWatchdog()
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, new(syscall.SysProcAttr))
	cmd.SysProcAttr.Setsid = true
	if err := cmd.Start(); err != nil {
		dog.release()
		return nil, err
	}
	pid := cmd.Process.Pid
	dog.send(childEvent{PID: pid, Temporary: temporary})
	return func() {
		killTree(pid)
		dog.send(childEvent{PID: pid, Ended: true})
		dog.release()
	}, nil
}

// A process is one of the machine's.
type process struct{ pid, parent, session int }

// killTree ends a session that we started, and the descendants that have left it.
func killTree(leader int) {
	all := processes()
	tree := map[int]bool{}
	for grew := true; grew; {
		grew = false
		all = slices.DeleteFunc(all, func(p process) bool {
			ours := p.session == leader || tree[p.parent]
			if ours {
				tree[p.pid], grew = true, true
			}
			return ours
		})
	}
	_ = syscall.Kill(-leader, syscall.SIGKILL) // Most often the group is empty by now.
	for pid := range tree {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}
