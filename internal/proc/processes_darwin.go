package proc

import "golang.org/x/sys/unix"

func processes() (all []process) {
	list, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, p := range list {
		pid := int(p.Proc.P_pid)
		session, _ := unix.Getsid(pid)
		all = append(all, process{pid, int(p.Eproc.Ppid), session})
	}
	return all
}
