package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// turnEvents times what the review of each turn adds to a turn that changes nothing, beside --version and git status.
func turnEvents(binary string) {
	fmt.Println("| files | uncommitted | `--version` | `git status` | prompt event | end of turn | worse ÷ `--version` | worse ÷ `git status` |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- | --- |")
	for _, files := range []int{500, 50_000} {
		repo := filepath.Join(filepath.Dir(binary), fmt.Sprint("turn", files))
		git := func(args ...string) {
			do(append([]string{"git", "-C", repo, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}, args...)...)
		}
		write := func(i int, content string) {
			folder := filepath.Join(repo, fmt.Sprint("p", i/50))
			check(os.MkdirAll(folder, 0o700))
			check(os.WriteFile(filepath.Join(folder, fmt.Sprintf("f%d.go", i)), fmt.Appendf(nil, "package p // %d %s\n", i, content), 0o600))
		}
		for i := range files {
			write(i, "first")
		}
		time.Sleep(time.Second) // Git reads again each file that is as new as its index.
		git("init")
		git("add", ".")
		git("commit", "-qm", "first")
		run := func(event object, args ...string) func() {
			stdin := string(must(json.Marshal(event)))
			return func() {
				cmd := exec.Command(binary, args...)
				cmd.Stdin, cmd.Env = strings.NewReader(stdin), []string{"PATH=" + os.Getenv("PATH"), "XDG_CACHE_HOME=" + repo + "-cache", "MIRROR_MODEL=guided"}
				if out := must(cmd.CombinedOutput()); len(out) > 0 && event != nil { // With no model, a review would say that it failed.
					check(fmt.Errorf("the hook said %s", out))
				}
			}
		}
		for _, edited := range []int{0, 10} {
			for i := range edited {
				write(i*files/edited, "second")
			}
			times := interleaved(21, run(nil, "--version"), func() { git("status", "--porcelain") },
				run(object{"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": repo, "prompt": "Why?"}, "hook", "--strategy=review"),
				run(object{"hook_event_name": "Stop", "session_id": "s", "cwd": repo, "last_assistant_message": "Because."}, "hook", "--strategy=review"))
			worse := max(times[2], times[3])
			fmt.Printf("| %d | %d | %.1f ms | %.1f ms | %.1f ms | %.1f ms | %.1f | %.1f |\n", files, edited, times[0], times[1], times[2], times[3], worse/times[0], worse/times[1])
		}
	}
}
