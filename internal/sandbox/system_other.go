//go:build !linux

package sandbox

import (
	"errors"
	"os"
)

// Elsewhere than on Linux, [Open] fails, so these are never called.

func tryLock(*os.File) (bool, error) { return false, errors.ErrUnsupported }

func usedBytes(*os.File) int64 { return 0 }
