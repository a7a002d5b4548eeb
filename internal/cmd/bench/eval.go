package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/toby/mirror-mcp/internal/scripted"
)

// evaluating times eval --git on ten fixes, with a model that takes a second a call, beside the same one call at a time.
func evaluating(binary string) {
	const fixes = 10
	api := scripted.NewEndpoint(func(w http.ResponseWriter, r scripted.Request) {
		time.Sleep(time.Second)
		scripted.Chats(`{"findings": []}`)(w, r)
	})
	defer api.Close()
	repo := filepath.Join(filepath.Dir(binary), "fixes")
	do("git", "init", repo)
	for i := range fixes {
		for n, subject := range []string{"Add a total", "Fix the total"} {
			check(os.WriteFile(filepath.Join(repo, fmt.Sprintf("f%d.py", i)), fmt.Appendf(nil, "total = %d\n", n), 0o600))
			do("git", "-C", repo, "add", ".")
			do("git", "-C", repo, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-m", subject)
		}
	}
	measure := func(flags ...string) func() {
		return func() {
			do(append([]string{binary, "eval", fmt.Sprint("--git=", fixes), "--root", repo, "--model=openai/m", "--base-url", api.URL}, flags...)...)
		}
	}
	times := interleaved(1, measure("--concurrency=1"), measure())
	fmt.Println("| fixes | calls | `--concurrency 1` | the default | ratio |\n| --- | --- | --- | --- | --- |")
	fmt.Printf("| %d | %d | %.1f s | %.1f s | %.2f |\n", fixes, len(api.Requests())/2, times[0]/1000, times[1]/1000, times[1]/times[0])
}
