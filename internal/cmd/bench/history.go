package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/history"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/text"
)

// remembering times a review with no history, with a new one and with a full one, and then findings beside --version.
// The change has 1,000 lines in 10 files of 210. Each review words its finding anew, so each writes the history.
func remembering(binary string) {
	const open, files = 1000, 200
	project := filepath.Join(filepath.Dir(binary), "remembered")
	git := func(args ...string) {
		do(append([]string{"git", "-C", project, "-c", "user.name=Bench", "-c", "user.email=bench@example.com"}, args...)...)
	}
	check(os.MkdirAll(filepath.Join(project, "old"), 0o700))
	writeSources(filepath.Join(project, "old"), files, 1)
	writeSources(project, 10, 1)
	git("init")
	git("add", ".")
	git("commit", "-m", "first")
	writeSources(project, 10, 2)

	var calls atomic.Int64
	api := scripted.NewEndpoint(func(w http.ResponseWriter, r scripted.Request) {
		const reply = `{"findings": [{"title": "T", "detail": "Review %d.", "severity": "high", "quote": "total += 2 * prices[0]"}]}` + "\nSTANDS: yes"
		scripted.Chats(fmt.Sprintf(reply, calls.Load()))(w, r)
	})
	defer api.Close()
	run := func(args ...string) string {
		cmd := exec.Command(binary, args...)
		cmd.Dir = project
		return string(must(cmd.Output()))
	}
	review := func(where string) func() {
		return func() {
			calls.Add(1)
			if out := run("review", "--format=json", "--model=openai/m", "--base-url", api.URL, "--history", where); strings.Contains(out, `"id"`) == (where == "off") {
				check(errors.New("a review did not use its history as it was told"))
			}
		}
	}
	small, closed, full := project+".small", project+".closed", project+".full"
	fill(project, closed, files, 0)
	fill(project, full, files, open)
	times := interleaved(41, review("off"), review(small), review(closed), review(full))
	fmt.Println("| history | size | `review` | against none |\n| --- | --- | --- | --- |")
	fmt.Printf("| off | | %.1f ms | |\n", times[0])
	for i, h := range [][2]string{{"one finding", small}, {"closed findings at their limit", closed}, {"that, and 1,000 open in other files", full}} {
		fmt.Printf("| %s | %d KB | %.1f ms | %+.0f%% |\n", h[0], must(os.Stat(filepath.Join(h[1], "findings.tsv"))).Size()/1000, times[i+1], 100*(times[i+1]/times[0]-1))
	}

	times = interleaved(51, func() { run("--version") }, func() {
		if listed := strings.Count(run("findings", "--history", full), "\n"); listed != open+1 {
			check(fmt.Errorf("findings listed %d", listed))
		}
	}, func() { run("findings", "--json", "--history", full) })
	fmt.Println("\n| command, on the last of those | time | against `--version` |\n| --- | --- | --- |")
	for i, name := range []string{"--version", "findings", "findings --json"} {
		fmt.Printf("| `%s` | %.1f ms | %.1f |\n", name, times[i], times[i]/times[0])
	}
}

// fill gives a history more closed findings than it keeps, a tenth of them dismissed, and some open ones.
func fill(project, dir string, files, open int) {
	ctx := context.Background()
	work := must(material.Workspace{Root: project, Environ: os.Environ()}.Read(ctx, material.Request{Diff: "HEAD", Use: material.ForReview, Limit: 1 << 22}))
	h := must(history.Setting{Dir: dir}.Open(ctx, work.Repo, work.Root))
	detail := strings.Repeat("With no prices, the index is out of range, and the till stops. ", 6)
	raise := func(kind string, n int) (findings []finding.Finding) {
		for i := range n {
			file, line := i%files, i/files%8
			findings = append(findings, finding.Finding{
				Title: fmt.Sprintf("The sum reads past the end of its prices (%s %d)", kind, i), Detail: detail, Severity: finding.Medium, Status: finding.Confirmed,
				File: fmt.Sprintf("old/f%d.go", file), Line: line + 2, Quote: fmt.Sprintf("total += 1 * prices[%d]", line), RaisedBy: 2, Reviewers: 3,
				Trail: finding.Trail{LookedUp: []text.Document{{Path: fmt.Sprintf("old/f%d.go", (file+1)%files)}}},
			})
		}
		return must(h.Review(ctx, work).Remember(history.Outcome{Open: findings}))
	}
	old := raise("closed", history.MaxClosedBytes/len(detail)*2/3)
	for _, f := range old[:len(old)/10] {
		check(h.Dismiss(ctx, f.ID, "The caller always passes eight."))
	}
	review, outcome := h.Review(ctx, work), history.Outcome{}
	outcome.Recalled = must(review.Recall(func(string, bool) bool { return true }))
	for _, k := range outcome.Recalled {
		outcome.Closed = append(outcome.Closed, finding.Closed{ID: k.ID, File: k.File, State: finding.Fixed, Reason: "The length is now checked first."})
	}
	must(review.Remember(outcome))
	raise("open", open)
}
