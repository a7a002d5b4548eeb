package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/sandbox"
)

// sandboxing times a later sandbox beside git status, and a Go test in it beside the same outside.
func sandboxing(binary string) {
	ctx, folder := context.Background(), filepath.Dir(binary)
	project := filepath.Join(folder, "sandboxed")
	write := func(name, content string) {
		check(os.MkdirAll(filepath.Dir(filepath.Join(project, name)), 0o700))
		check(os.WriteFile(filepath.Join(project, name), []byte(content), 0o600))
	}
	git := func(args ...string) {
		do(append([]string{"git", "-C", project, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}, args...)...)
	}
	for i := range 50_000 {
		write(fmt.Sprintf("data/%d/%d/%d.txt", i/2500, i/50, i), fmt.Sprintln("Row", i))
	}
	write(".gitignore", ".env\nnode_modules\n")
	write(".env", "KEY=secret\n")
	write("go.mod", "module example.com/sum\n\ngo 1.22\n")
	write("sum_test.go", "package sum\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tif 1+1 != 2 {\n\t\tt.Fail()\n\t}\n}\n")
	git("init")
	git("add", ".")
	git("commit", "-m", "first")

	// The copies go in a cache folder of the benchmark's own, and Go keeps the user's.
	goCache := cmp.Or(os.Getenv("GOCACHE"), filepath.Join(must(os.UserCacheDir()), "go-build"))
	options := sandbox.Options{Limits: sandbox.DefaultLimits, Environ: append(os.Environ(), "XDG_CACHE_HOME="+filepath.Join(folder, "cache"), "GOCACHE="+goCache)}
	in := must(repo.NewGit(project, options.Environ, false).Open(ctx))
	var snapshot repo.Snapshot
	edits := 0
	edit := func() {
		edits++
		write("data/0/0/0.txt", fmt.Sprintln("Edit", edits))
		snapshot = must(material.Take(ctx, in, "HEAD"))
	}
	run := func(script string) {
		if result := must(must(sandbox.Open(ctx, options, in, in.Top)).Run(ctx, snapshot.Work, script)); result.Status != 0 {
			check(fmt.Errorf("%s: status %d\n%s", script, result.Status, result.Output))
		}
	}
	seesTheEdit := func() { run(fmt.Sprintf("grep -qx 'Edit %d' data/0/0/0.txt", edits)) }
	edit()
	fmt.Printf("The first sandbox copies 50,000 files in %.1f s.\n\n", milliseconds(seesTheEdit)/1000)
	git("status") // It refreshes the index, as it has in a repository in use.

	fmt.Println("| | outside | sandbox, from start to end | ratio |\n| --- | --- | --- | --- |")
	row := func(name string, outside, inside func()) {
		times := interleaved(11, edit, outside, inside)
		fmt.Printf("| %s | %.0f ms | %.0f ms | %.1f |\n", name, times[1], times[2], times[2]/times[1])
	}
	row("`git status`, and a sandbox for a one-line change", func() { git("status") }, seesTheEdit)
	row("`go test`, with a warm cache", func() { do("go", "-C", project, "test", "-count=1") }, func() { run("go test -count=1") })
	for i := range 20_000 {
		write(fmt.Sprintf("node_modules/p%d/%d.js", i/10, i), "")
	}
	row("as the first, with 20,000 ignored files to search for secrets", func() { git("status") }, seesTheEdit)
}
