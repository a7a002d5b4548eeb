package proc

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// startTree starts cmd in a job object, and returns a function that ends all that it has started.
// The job also ends when its handle closes, as it does if we are killed.
func startTree(cmd *exec.Cmd, _ []string) (end func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	// If it cannot join the job, the program itself is still ended.
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return func() {
		_ = windows.CloseHandle(job)
		_ = cmd.Process.Kill()
	}, nil
}
