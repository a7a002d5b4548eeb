package sandbox_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/toby/mirror-mcp/internal/sandbox"
)

// TestMain lets a script run this binary as a probe, for what a shell cannot do.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "probe" {
		m.Run()
		return
	}
	var err error
	switch args := os.Args[3:]; os.Args[2] {
	case "dial":
		_, err = net.Dial(args[0], args[1])
	case "listen":
		var l net.Listener
		if l, err = net.Listen("tcp", "localhost:0"); err == nil {
			_, err = net.Dial("tcp", l.Addr().String())
		}
	case "key":
		id, _ := strconv.Atoi(args[0])
		_, err = unix.KeyctlString(unix.KEYCTL_READ, id)
	case "hold":
		n, _ := strconv.Atoi(args[0])
		held := make([]byte, n<<20)
		for i := 0; i < len(held); i += 4096 {
			held[i] = 1
		}
		pause, _ := time.ParseDuration(args[1])
		time.Sleep(pause)
		runtime.KeepAlive(held)
	case "review": // This one runs outside, and starts a sandbox.
		p := &project{Options: sandbox.Options{Limits: sandbox.DefaultLimits, Environ: os.Environ()}, root: args[0]}
		s, openErr := p.tryOpen(context.Background())
		if err = openErr; err == nil {
			_, err = s.Run(context.Background(), p.snapshot.Work, args[1])
		}
	}
	fmt.Println(map[bool]string{true: "yes", false: "no"}[err == nil])
}

// probe returns the command that runs this binary in the project's sandbox.
func (p *project) probe() string {
	self, err := os.Executable()
	must(p.t, err)
	p.Read = append(p.Read, self)
	return "GORACE=atexit_sleep_ms=0 '" + self + "' probe "
}
