package source_test

import (
	"encoding/json"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// anyStep is a reply that each step of each strategy can read.
const anyStep = "1. Is it one?\n2. Is it odd?\n\n" + `{"findings": [{"title": "T", "severity": "high", "quote": "a = 1"}]}` + "\n" +
	`{"claims": [{"claim": "a = 1", "status": "supported", "quote": "a = 1"}]}` + "\n\nSAME: none\n\nSTANDS: yes\n\nVERDICT: holds\n\nFINAL: a = 1"

// A thinker is a host's model that thinks for so many tokens, and rejects a request for more than limit, if that is set.
type thinker struct {
	thinks, limit int
	wasted        atomic.Int32
}

func (m *thinker) sample(s scripted.Sampling) any {
	switch {
	case m.limit > 0 && s.MaxTokens > m.limit:
		return &scripted.Error{Code: -32603, Message: "max_tokens is too large"}
	case s.MaxTokens < m.thinks+100:
		m.wasted.Add(1)
		return scripted.CutOff("")
	}
	return scripted.Says(anyStep)
}

// run returns the outcome, and the first request's maxTokens.
func (m *thinker) run(t *testing.T, version, strategy string, args ...string) (got scripted.Outcome, first int) {
	synctest.Test(t, func(t *testing.T) {
		host := &scripted.Host{Version: version, Sample: m.sample}
		testenv.Serve(t, host, args...)
		got = host.Reflect(t.Context(), object{"question": "Q", "answer": "a = 1", "context": "a = 1", "strategy": strategy})
		asked := host.Sampled()[0]
		if sent := host.Received("sampling/createMessage"); sent != nil { // These are in the order of the wire.
			_ = json.Unmarshal(sent[0].Params, &asked)
		}
		first = asked.MaxTokens
	})
	return got, first
}

func TestAHostsModelMayThinkFor20000Tokens(t *testing.T) {
	inBothVersions(t, func(t *testing.T, version string) {
		for strategy, verdict := range map[string]string{"critique": "", "calibrate": "holds", "verify": "holds", "refine": "holds", "audit": "holds", "review": "flawed"} {
			plain, released := new(thinker).run(t, version, strategy, "--reasoning-tokens=0")
			m := &thinker{thinks: 20_000}
			got, first := m.run(t, version, strategy)
			testenv.Equal(t, strategy, [4]any{got.Failure(), got.Verdict, got.Metadata.ModelCalls, first}, [4]any{"", verdict, plain.Metadata.ModelCalls, released})
			testenv.Equal(t, strategy+": at most one more round trip", got.Rounds <= plain.Rounds+1, true)
			testenv.Contains(t, got.Warnings(), "so 25000 were added")
			if strategy == "review" {
				testenv.Equal(t, "calls wasted, and the first budget", fmt.Sprint(m.wasted.Load(), first), "1 4000")
			}
		}
	})
}

func TestAHostsModelThatDoesNotThinkCostsNothingMore(t *testing.T) {
	plain, _ := new(thinker).run(t, scripted.Newer, "review", "--reasoning-tokens=0")
	got, _ := new(thinker).run(t, scripted.Newer, "review")
	testenv.Equal(t, "rounds and warnings", [2]any{got.Rounds, got.Warnings()}, [2]any{plain.Rounds, ""})
}

func TestAHostWithASmallOutputLimitStillWorks(t *testing.T) {
	for _, m := range []*thinker{{limit: 4096}, {limit: 16_384, thinks: 7000}} {
		got, _ := m.run(t, scripted.Older, "review")
		testenv.Equal(t, "result", [2]any{got.Verdict, m.wasted.Load() <= 1}, [2]any{"flawed", true})
		testenv.Lacks(t, got.Warnings(), "failed")
	}
}

func TestAHostsModelThatOutthinksItsRoomNamesTheFlag(t *testing.T) {
	inBothVersions(t, func(t *testing.T, version string) {
		for flag, wasted := range map[string]int32{"0": 1, "25000": 2} {
			m := &thinker{thinks: 40_000}
			got, _ := m.run(t, version, "critique", "--reasoning-tokens", flag)
			testenv.Contains(t, got.Failure(), "used up max_tokens", "--reasoning-tokens")
			testenv.Equal(t, "calls", m.wasted.Load(), wasted)
		}
		got, _ := (&thinker{thinks: 40_000}).run(t, version, "critique", "--reasoning-tokens=50000")
		testenv.Equal(t, "with more room", got.Failure(), "")
	})
}
