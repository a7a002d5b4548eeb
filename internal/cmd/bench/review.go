package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/scripted"
)

// reviewing times a whole review, with a finding to place and check, beside git diff on the same change.
func reviewing(binary string) {
	api := scripted.NewEndpoint(scripted.Chats(`{"findings": [{"title": "T", "severity": "high", "quote": "total += 2 * prices[0]"}]}` + "\nSTANDS: yes"))
	defer api.Close()
	fmt.Println("| lines of diff | binary | `git diff` | `review` | ratio | peak memory |\n| --- | --- | --- | --- | --- | --- |")
	for _, files := range []int{10, 100} {
		repo := filepath.Join(filepath.Dir(binary), fmt.Sprint("repo", files))
		git := func(args ...string) []string {
			return append([]string{"git", "-C", repo, "-c", "user.name=Bench", "-c", "user.email=bench@example.com"}, args...)
		}
		check(os.Mkdir(repo, 0o700))
		writeSources(repo, files, 1)
		do(git("init")...)
		do(git("add", ".")...)
		do(git("commit", "-m", "first")...)
		writeSources(repo, files, 2)

		lines, peaks := 0, map[string]float64{}
		binaries := slices.DeleteFunc([]string{binary, beside}, func(path string) bool { return path == "" })
		work := []func(){func() { lines = strings.Count(string(must(exec.Command("git", "-C", repo, "diff").Output())), "\n") }}
		for _, b := range binaries {
			work = append(work, func() {
				peaks[b] = max(peaks[b], peakOf("", b, "review", "--root", repo, "--model=openai/m", "--base-url", api.URL))
			})
		}
		times := interleaved(11, work...)
		for i, b := range binaries {
			fmt.Printf("| %d | %s | %.0f ms | %.0f ms | %.1f | %.0f MiB |\n", lines, []string{"ours", "beside"}[i], times[0], times[i+1], times[i+1]/times[0], peaks[b])
		}
	}
}

// writeSources writes files whose diff, from one factor to another, has 100 lines each.
func writeSources(folder string, files, factor int) {
	for i := range files {
		var source strings.Builder
		for f := range 5 {
			fmt.Fprintf(&source, "func sum%d(prices []int) (total int) {\n", f)
			for line := range 8 {
				fmt.Fprintf(&source, "\ttotal += %d * prices[%d] // In cents, for till %d.\n", factor, line, i)
			}
			source.WriteString("\treturn total\n}\n")
		}
		check(os.WriteFile(filepath.Join(folder, fmt.Sprintf("f%d.go", i)), []byte(source.String()), 0o600))
	}
}
