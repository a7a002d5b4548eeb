package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Detach starts another copy of this program, which outlives us and holds none of our files. It must end by itself.
func Detach(args []string, environ Environ, stdin string) error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(path, args...)
	// The npm shim's pipe would tell the copy to stop when we do.
	cmd.Env = slices.DeleteFunc(slices.Clone(environ), func(entry string) bool { return strings.HasPrefix(entry, "MIRROR_LIFELINE_FD=") })
	cmd.SysProcAttr = detached()
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(pipe, stdin)
	return errors.Join(err, pipe.Close(), cmd.Process.Release())
}
