package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/material"
)

// largeRepository returns one of 50,000 files, packed as a clone is, with a one-line edit.
func largeRepository(folder string) string {
	top := filepath.Join(folder, "large")
	if _, err := os.Stat(top); err == nil {
		return top
	}
	for i := range 50_000 {
		file := filepath.Join(top, fmt.Sprintf("p%d/q%d/f%d.go", i/1000, i/50%20, i))
		check(os.MkdirAll(filepath.Dir(file), 0o700))
		source := fmt.Sprintf("package q\n\nfunc step%d(n int) int {\n%s\treturn step%d(n)\n}\n", i, strings.Repeat("\tn += n * n\n", 20), i/4)
		check(os.WriteFile(file, []byte(source), 0o600))
	}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "first"}, {"gc"}, {"status"}} {
		do(append([]string{"git", "-C", top, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}, args...)...)
	}
	return top
}

// snapshots times a snapshot and a round of look-ups, beside what git takes for the like.
func snapshots(binary string) {
	ctx, top := context.Background(), largeRepository(filepath.Dir(binary))
	w := material.Workspace{Root: top, Environ: append(os.Environ(), "XDG_CACHE_HOME="+filepath.Dir(binary))}
	edited, edits := filepath.Join(top, "p7/q7/f7350.go"), 0
	source := must(os.ReadFile(edited))
	taking := interleaved(21, func() { do("git", "-C", top, "status") }, func() {
		edits++
		check(os.WriteFile(edited, fmt.Appendf(source, "// %d\n", edits), 0o600))
		must(material.Take(ctx, must(w.Repo(ctx)), "HEAD"))
	})

	var names, patterns []string
	for i := range 8 {
		names = append(names, fmt.Sprint("step", 1000*i+1))
		patterns = append(patterns, "-e", names[i])
	}
	grep := slices.Concat([]string{"git", "-C", top, "grep", "-nFw"}, patterns)
	var works []*material.Material
	for range 12 {
		works = append(works, must(w.Read(ctx, material.Request{Diff: "HEAD", Use: material.ForReview, Limit: 1 << 20})))
	}
	looking := interleaved(11, func() { do(grep...) }, func() { do(append(grep, "HEAD")...) }, func() {
		found := works[0].LookUp(ctx, names, nil)
		if works = works[1:]; len(found[7].Documents) == 0 {
			check(fmt.Errorf("%s was not found", names[7]))
		}
	})
	fmt.Println("| in 50,000 files | ours | beside | it takes | ratio |\n| --- | --- | --- | --- | --- |")
	row := func(what string, ours float64, beside string, theirs float64) {
		fmt.Printf("| %s | %.0f ms | `%s` | %.0f ms | %.1f |\n", what, ours, beside, theirs, ours/theirs)
	}
	row("A snapshot of a one-line edit", taking[1], "git status", taking[0])
	row("Eight look-ups", looking[2], "git grep", looking[0])
	row("Eight look-ups", looking[2], "git grep HEAD", looking[1])
}
