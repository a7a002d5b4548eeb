package review_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/review"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
	"github.com/toby/mirror-mcp/internal/text"
)

type object = scripted.Object

const (
	clean = `{"findings": []}`
	yes   = "STANDS: yes"
	no    = "STANDS: no"
)

// raises is a reviewer's reply, with a finding for each severity and quote.
func raises(pairs ...string) string {
	var findings []object
	for pair := range slices.Chunk(pairs, 2) {
		findings = append(findings, object{"title": "At " + pair[1], "detail": "It fails.", "severity": pair[0], "quote": pair[1]})
	}
	return report(findings...)
}

func report(findings ...object) string {
	data, _ := json.Marshal(object{"findings": findings})
	return string(data)
}

// noProject has nothing to look up.
type noProject struct{}

func (noProject) File(string, int) (text.Document, bool) { return text.Document{}, false }

func (noProject) LookUp(needs []string, _ []text.Document) (found []material.Found) {
	for _, need := range needs {
		found = append(found, material.Found{Need: need, Note: "not found"})
	}
	return found
}

// ofDraft is the review of a draft, in parts of 200 bytes.
func ofDraft(draft string) review.Input {
	in := review.Input{Question: "Q", Depth: 1, Work: new(material.Material), Options: review.Options{Project: noProject{}}}
	in.Work.Cut(draft, 200, review.PartsPerDepth)
	return in
}

// play reviews on the given replies. One that ends in "…" is cut off, and an empty one failed.
func play(t testing.TB, in review.Input, replies ...string) (result review.Result, prompts []string) {
	t.Helper()
	result = review.Run(in, func(step prompt.Step) (round []model.Reply, ok bool) {
		for _, p := range step.Prompts {
			prompts = append(prompts, p.Text().String())
		}
		if len(replies) < len(step.Prompts) {
			return nil, false
		}
		for _, reply := range replies[:len(step.Prompts)] {
			said, cut := strings.CutSuffix(reply, "…")
			round, ok = append(round, model.Reply{Text: said, Truncated: cut}), ok || said != ""
		}
		replies = replies[len(round):]
		return round, ok
	})
	if len(replies) > 0 {
		t.Fatalf("never asked for %q", replies)
	}
	return result, prompts
}

// What a prompt asks for.
func isReview(p string) bool { return strings.Contains(p, "End your reply with one JSON object") }
func isMerge(p string) bool  { return strings.Contains(p, "\nSAME: ") }

// ask reviews a repository through the server, with a model that is a function of the prompt. It returns the prompts too.
func ask(t *testing.T, version string, answer func(prompt string) string, arguments object, words ...string) (got scripted.Outcome, prompts []string) {
	t.Helper()
	host := &scripted.Host{Version: version, Sample: func(s scripted.Sampling) any { return scripted.Says(answer(s.Text())) }}
	testenv.Serve(t, host, words...)
	arguments["question"], arguments["strategy"] = "Q", "review"
	got = host.Reflect(t.Context(), arguments)
	for _, s := range host.Sampled() {
		prompts = append(prompts, s.Text())
	}
	return got, prompts
}
