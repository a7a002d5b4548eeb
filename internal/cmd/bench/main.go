// Bench measures mirror-mcp's speed and memory, on Linux. See docs/performance.md.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

var benchmarks = []struct {
	name string
	run  func(binary string)
}{
	{"peer", besidePeer},
	{"parallel", parallelCalls},
	{"memory", memory},
	{"scaling", scaling},
	{"large", large},
	{"burst", burst},
	{"review", reviewing},
	{"snapshot", snapshots},
	{"history", remembering},
	{"eval", evaluating},
	{"hook", hooking},
	{"turn", turnEvents},
	{"sandbox", sandboxing},
	{"threads", threads},
	{"cache", caching},
	{"load", load},
}

// beside is a second binary to compare with, if any.
var beside string

func main() {
	built := flag.String("binary", "", "Measure this binary, such as an older release, instead of building one.")
	flag.StringVar(&beside, "beside", "", "In review, measure this binary too, such as an older release.")
	flag.Parse()
	if err := run(*built, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// benchError is what [check] panics with. No figure can be trusted after an error, so any ends the run.
type benchError struct{ error }

func check(err error) {
	if err != nil {
		panic(benchError{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func run(built string, names []string) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case benchError:
			err = r.error
		default:
			panic(r)
		}
	}()
	var known []string
	for _, b := range benchmarks {
		known = append(known, b.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%q is none of %v", name, known)
		}
	}
	folder := must(os.MkdirTemp("", "mirror-mcp-bench-"))
	defer os.RemoveAll(folder)
	if built == "" {
		built = filepath.Join(folder, "built")
		do("env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-ldflags=-s -w -funcalign=16", "-o", built, "./cmd/mirror-mcp")
	}
	binary := filepath.Join(folder, "mirror-mcp")
	do("cp", built, binary) // As an installer would. How much of a file is resident depends on how it was written.
	for _, b := range benchmarks {
		if len(names) == 0 || slices.Contains(names, b.name) {
			fmt.Printf("\n## %s\n\n", b.name)
			b.run(binary)
		}
	}
	return nil
}

func do(args ...string) {
	if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
		check(fmt.Errorf("%v: %w\n%s", args, err, out))
	}
}
