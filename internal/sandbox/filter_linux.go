package sandbox

import (
	"encoding/binary"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// architecture returns how seccomp names this machine's calls, or 0 where the filter was not written for them.
func architecture() uint32 {
	return map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
}

func supported() bool { return architecture() != 0 }

// filterFile returns a program for --seccomp. It refuses what no namespace keeps apart: the kernel's keyrings,
// which hold Kerberos tickets and other secrets, and sockets to a virtual machine's host, which io_uring can open too.
func filterFile() (*os.File, error) {
	const number, arch, firstArgument, x32 = 0, 4, 16, 1 << 30
	load := func(offset uint32) []unix.SockFilter {
		return []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
	}
	answer := func(action uint32) unix.SockFilter { return unix.SockFilter{Code: unix.BPF_RET, K: action} }
	allow, refuse := answer(unix.SECCOMP_RET_ALLOW), answer(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS))
	when := func(test uint16, value uint32, then unix.SockFilter) []unix.SockFilter {
		return []unix.SockFilter{{Code: unix.BPF_JMP | test, K: value, Jf: 1}, then}
	}
	unless := func(value uint32, then unix.SockFilter) []unix.SockFilter {
		return []unix.SockFilter{{Code: unix.BPF_JMP | unix.BPF_JEQ, K: value, Jt: 1}, then}
	}
	program := slices.Concat(
		load(arch), unless(architecture(), refuse),
		load(number), when(unix.BPF_JGE, x32, refuse),
		when(unix.BPF_JEQ, unix.SYS_KEYCTL, refuse), when(unix.BPF_JEQ, unix.SYS_ADD_KEY, refuse), when(unix.BPF_JEQ, unix.SYS_REQUEST_KEY, refuse),
		when(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, refuse),
		unless(unix.SYS_SOCKET, allow), load(firstArgument), when(unix.BPF_JEQ, unix.AF_VSOCK, refuse),
		[]unix.SockFilter{allow},
	)
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	return r, binary.Write(w, binary.NativeEndian, program)
}
