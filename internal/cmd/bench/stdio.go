package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/scripted"
)

func parallelCalls(binary string) {
	const delay = 200 * time.Millisecond
	api := scripted.NewEndpoint(func(w http.ResponseWriter, r scripted.Request) {
		time.Sleep(delay)
		scripted.Chats("FINAL: 1")(w, r)
	})
	defer api.Close()
	s := start(scripted.Older, "", binary, "--model=openai/m", "--base-url", api.URL)
	defer s.stop()
	times := interleaved(11, func() { s.reflect(object{"question": "Q"}) }, func() { s.reflect(object{"question": "Q", "strategy": "calibrate"}) })
	fmt.Printf("- Against an endpoint that takes %s, `calibrate` takes %.2f times one call.\n", delay, times[1]/times[0])
}

func memory(binary string) {
	text := strings.Repeat("Fifty bytes of evidence, give or take a few words\n", 1000)
	for _, argument := range []string{"context", "answer"} { // A thread keeps the answer and not the context.
		s := start(scripted.Older, "", binary)
		for range 10_000 {
			s.reflect(object{"question": "Q", argument: text})
		}
		fmt.Printf("- 10,000 calls with 50 KB of `%s` each: a peak of %.0f MiB.\n", argument, s.mebibytes("VmHWM"))
		s.stop()
	}

	s := start(scripted.Older, "", binary)
	defer s.stop()
	megabyte := strings.Repeat("x", 1e6)
	for range 400 {
		must(io.WriteString(s.stdin, megabyte))
	}
	must(io.WriteString(s.stdin, "\n"))
	s.reflect(object{"question": "Q"})
	fmt.Printf("- A line of 400 MB, and a call after it: a peak of %.0f MiB.\n", s.mebibytes("VmHWM"))
}

func scaling(binary string) {
	fmt.Println("| context | a call, with the client's work | peak memory |\n| --- | --- | --- |")
	for _, size := range []int{40_000, 400_000, 4_000_000} {
		s := start(scripted.Older, "", binary)
		arguments := object{"question": "Q", "context": strings.Repeat("Some words.\n", size/12)}
		fmt.Printf("| %d KB | %.1f ms | %.0f MiB |\n", size/1000, interleaved(15, func() { s.reflect(arguments) })[0], s.mebibytes("VmHWM"))
		s.stop()
	}
}
