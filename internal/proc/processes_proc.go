//go:build unix && !darwin

package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

// processes reads /proc. Where there is none, only a program's own group is ended.
func processes() (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		p, state, group := process{pid: pid}, "", 0
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &p.parent, &group, &p.session); err == nil {
			all = append(all, p)
		}
	}
	return all
}
