//go:build !linux

package sandbox

import (
	"errors"
	"os"
)

// supported makes [Open] fail, so the rest is never called.
func supported() bool { return false }

func tryLock(*os.File) (bool, error) { return false, errors.ErrUnsupported }
func filterFile() (*os.File, error)  { return nil, errors.ErrUnsupported }
func closeInheritedOnExec() error    { return errors.ErrUnsupported }
func usedBytes(*os.File) int64       { return 0 }
func ownDevices(string) []mount      { return nil }
