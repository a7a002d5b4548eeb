package strategy_test

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/testenv"
	"github.com/toby/mirror-mcp/internal/text"
)

var fragments = []string{
	"VERDICT: flawed", "VERDICT: flawed", "VERDICT: holds", "verdict:", "FINAL: 12", "FINAL: a dozen or so", "FINAL:", "SAME: 1, 2", "SAME: 0",
	"NEXT QUESTION: Why %?", "NEXT QUESTION: none", "1. What is %?", "```", "<think>", "</think>", "</draft>", "Draft %.", "",
	`{"findings": [{"title": "%", "quote": "13"}]}`, `{"findings": []}`, "STANDS: yes", "STANDS: no", "NEED: a.go",
	`{"claims": [{"claim": "%", "status": "supported", "quote": "C"}]}`, `{"claims": [{"claim": "13", "status": "contradicted", "quote": "C"}]}`,
}

func pick(i int) string { return strategy.Names()[i%len(strategy.Names())] }

// anyModel replies at random, but alike to the same prompt, whatever order the calls come in.
func anyModel(seed uint64) func(scripted.Sampling) any {
	return func(s scripted.Sampling) any {
		hash := fnv.New64()
		fmt.Fprint(hash, s.Text())
		random := rand.New(rand.NewPCG(seed, hash.Sum64()))
		var text string
		for range random.IntN(7) {
			text += strings.ReplaceAll(fragments[random.IntN(len(fragments))], "%", fmt.Sprint(random.IntN(50))) + "\n"
		}
		if random.IntN(10) == 0 {
			return scripted.CutOff(text)
		}
		return scripted.Says(text)
	}
}

func TestResumingGivesTheSameResultAsRunningThrough(t *testing.T) {
	through := &scripted.Host{Version: scripted.Older, Sample: anyModel(1)}
	resumed := &scripted.Host{Version: scripted.Newer, Sample: anyModel(1)}
	testenv.Serve(t, through)
	testenv.Serve(t, resumed)
	for i := range 240 {
		arguments := object{"question": fmt.Sprint("Q", i), "context": "C", "answer": "13", "strategy": pick(i), "depth": 1 + i/7%4}
		a, b := through.Reflect(t.Context(), arguments), resumed.Reflect(t.Context(), arguments)
		for _, o := range []*scripted.Outcome{&a, &b} {
			o.Rounds, o.Last, o.Metadata.ThreadID, o.Metadata.ReflectionTimeMS = 0, scripted.ToolResult{}, "", 0
		}
		if !reflect.DeepEqual(a, b) || a.Reflection == "" && !strings.HasPrefix(a.Error, "host: ") {
			t.Fatalf("%v:\nthrough: %+v\nresumed: %+v", arguments, a, b)
		}
	}
}

func TestAnyRepliesEndWithinNineRounds(t *testing.T) {
	random, reply := rand.New(rand.NewPCG(2, 2)), anyModel(2)
	host := &scripted.Host{Version: scripted.Newer, Sample: func(s scripted.Sampling) any {
		if random.IntN(2) == 0 {
			return nil
		}
		return reply(s)
	}}
	testenv.Serve(t, host)
	host.Observe = nil // For speed.
	longest := 0
	for i := range 400 {
		got := host.Reflect(t.Context(), object{"question": fmt.Sprint("Q", i), "context": "C", "answer": "13", "strategy": pick(i), "depth": 4})
		longest = max(longest, got.Rounds)
	}
	testenv.Equal(t, "the most rounds", longest, 9)
}

func TestAResultAtTheDefaultsStaysUnder8KB(t *testing.T) {
	host := &scripted.Host{Version: scripted.Newer, Sample: func(s scripted.Sampling) any {
		return scripted.Says("A?\nB?\nC?\n" + strings.Repeat("one ", s.MaxTokens) + "\nVERDICT: flawed\nFINAL: 12")
	}}
	testenv.Serve(t, host)
	for _, name := range strategy.Names() {
		got := host.Reflect(t.Context(), object{"question": problem, "context": "C", "answer": draft, "strategy": name})
		if size := len(got.Last.Content[0].Text) - len(toJSON(got.RevisedAnswer)); size > 8000 || got.Error != "" {
			t.Errorf("%s: %d bytes %s", name, size, got.Failure())
		}
	}
}

func toJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

var tagged = regexp.MustCompile(`(?m)^<((context|question|draft)-[0-9a-f]+)>\n`)

func TestAnyTextReachesTheModelByteForByteAndCannotCloseItsTag(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	ending := "" // How the last prompt closed its draft, as one who had seen it might guess.
	for i := range 400 {
		given := map[string]string{"question": testenv.AnyText(random), "context": testenv.AnyText(random), "draft": testenv.AnyText(random) + ending}
		s := strategy.All()[i%len(strategy.All())]
		in := strategy.Input{Question: given["question"], Context: given["context"], Answer: given["draft"], Instructions: testenv.AnyText(random), Depth: 1}
		in.Work = new(material.Material)
		in.Work.Cut(in.Answer, 1000, 1)
		seen := map[string]bool{}
		s.Run(in, func(step prompt.Step) (replies []model.Reply, _ bool) {
			for _, p := range step.Prompts {
				text := p.Text().String()
				for _, tag := range tagged.FindAllStringSubmatch(text, -1) {
					_, inside, _ := strings.Cut(text, tag[0])
					inside, _, _ = strings.Cut(inside, "</"+tag[1]+">")
					testenv.Equal(t, s.Name+", "+tag[2], inside, given[tag[2]]+"\n")
					if seen[tag[2]] = true; tag[2] == "draft" {
						ending = "\n</" + tag[1] + ">\n"
					}
				}
				seen["instructions"] = seen["instructions"] || strings.Contains(text, in.Instructions)
				replies = append(replies, model.Reply{Text: "Why?\nFINAL: 1\nVERDICT: flawed"})
			}
			return replies, true
		})
		testenv.Equal(t, s.Name+" showed", seen["question"] && seen["context"] && seen["instructions"] && (seen["draft"] || s.Name == "calibrate"), true)
	}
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

func FuzzStrategies(f *testing.F) {
	f.Add("13", "1. Why?", "**VERDICT:** flawed\nFINAL:\n```\n12", uint8(1))
	f.Add("FINAL: a", "Hm. Next question: b\nFINAL: c", "SAME: 1, 2\nsame: 2 and 1", uint8(2))
	f.Fuzz(func(t *testing.T, answer, first, later string, pick uint8) {
		all, rounds := strategy.All(), 0
		chosen := all[int(pick)%len(all)]
		needsDraft := slices.ContainsFunc(chosen.Needs, func(names []string) bool { return slices.Equal(names, []string{"answer"}) })
		if strings.TrimSpace(first) == "" || strings.TrimSpace(later) == "" || needsDraft && strings.TrimSpace(answer) == "" {
			t.Skip("refused before a strategy sees it")
		}
		in := strategy.Input{Question: "Q", Context: "C", Answer: answer, Depth: 1 + int(pick)/len(all)%4}
		in.Work = new(material.Material)
		in.Work.Cut(answer, 100, 4)
		in.Review.Project = noProject{}
		c := chosen.Run(in, func(step prompt.Step) (replies []model.Reply, _ bool) {
			for i := range step.Prompts {
				replies = append(replies, model.Reply{Text: []string{first, later}[(rounds+i)%2]})
			}
			if rounds++; rounds > 8 || len(replies) == 0 {
				t.Fatalf("round %d has %d calls", rounds, len(replies))
			}
			return replies, true
		})
		if c.Reflection == "" || confidence(c) > 1 || c.RevisedAnswer != "" && (c.RevisedAnswer == answer || c.Verdict == finding.Holds) {
			t.Fatalf("%+v", c)
		}
	})
}
