package source_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/testenv"
)

type object = scripted.Object

// models serves any model under the name that was asked for. One with nothing to say fails.
func models(t *testing.T, says func(name, prompt string) string) *scripted.Endpoint {
	return testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) {
		name := r.JSON["model"].(string)
		text := says(name, r.Prompt())
		if text == "" {
			scripted.Sends(401, `{"error":{"message":"no"}}`)(w, r)
			return
		}
		body, _ := json.Marshal(object{
			"model": name, "choices": []object{{"finish_reason": "stop", "message": object{"content": text}}},
			"usage": object{"prompt_tokens": 100, "completion_tokens": 7},
		})
		scripted.Sends(200, string(body))(w, r)
	})
}

// answering has each model say its own final answer.
func answering(finals map[string]string) func(name, prompt string) string {
	return func(name, _ string) string { return finals[name] }
}

func reflect(t *testing.T, api *scripted.Endpoint, args ...string) scripted.Outcome {
	return testenv.Run(t, "", append([]string{"OPENAI_BASE_URL=" + api.URL, "reflect", "Q", "--json"}, args...)...).Outcome()
}

func askedModels(o scripted.Outcome) string {
	var names []string
	for _, step := range o.Steps {
		names = append(names, step.Model)
	}
	return strings.Join(names, " ")
}

var calibrating = object{"question": "Q", "answer": "12", "strategy": "calibrate"}

func TestMembersTakeTurnsAndTheReflectionSaysWhoDissented(t *testing.T) {
	api := models(t, answering(map[string]string{"a": "FINAL: 12", "b": "FINAL: 13"}))
	got := reflect(t, api, "--strategy=calibrate", "--answer=12", "--panel=openai/a, openai/b")
	testenv.Equal(t, "models and warnings", askedModels(got)+got.Warnings(), "a b a b a")
	testenv.Contains(t, got.Reflection, "3 of 5", "Agreed: a. Dissented: b.")
	m := got.Metadata
	testenv.Equal(t, "spending", fmt.Sprint(m.Models, m.InputTokens, m.TokensUsed, m.InputEstimated), "[{openai a 3 300 21} {openai b 2 200 14}] 500 35 false")
}

func TestAMemberThatFailsIsLeftOutAndItsCallsGoToTheOthers(t *testing.T) {
	api := models(t, answering(map[string]string{"b": "FINAL: 12"}))
	got := reflect(t, api, "--strategy=calibrate", "--answer=12", "--panel=openai/a,openai/b")
	testenv.Equal(t, "models", askedModels(got), "b b b b b")
	testenv.Contains(t, got.Warnings(), "left out of the panel: openai/a: the key was refused")
	testenv.Contains(t, got.Reflection, "Only b answered")
	testenv.Contains(t, reflect(t, api, "--strategy=calibrate", "--panel=openai/a,openai/c").Failure(), "openai/a: the key", "openai/c: the key")
}

func TestAMemberThatCannotBeReadIsNoPartOfTheVerdict(t *testing.T) {
	api := models(t, answering(map[string]string{"a": "FINAL: 12", "b": "Hm."}))
	testenv.Contains(t, reflect(t, api, "--strategy=calibrate", "--answer=12", "--panel=openai/a,openai/b").Reflection, "Only a answered")
}

func TestTwoMembersThatAreOneModelGetAWarning(t *testing.T) {
	api := models(t, func(string, string) string { return "FINAL: 12" })
	testenv.Contains(t, reflect(t, api, "--strategy=calibrate", "--panel=openai/m,openai/maker/M").Warnings(), "openai/m and openai/maker/M are one model")
}

func TestOtherCallsGoToModelOrElseToTheFirstMember(t *testing.T) {
	api := models(t, func(name, _ string) string { return "By " + name + "?\nOr?\nOr else?\nVERDICT: holds" })
	for _, strategy := range []string{"critique", "refine"} {
		testenv.Contains(t, reflect(t, api, "--answer=12", "--strategy", strategy, "--panel=openai/a,openai/b").Reflection, "By a")
		testenv.Contains(t, reflect(t, api, "--answer=12", "--strategy", strategy, "--panel=openai/a,openai/b", "--model=openai/m").Reflection, "By m")
	}
	got := reflect(t, api, "--answer=12", "--strategy=verify", "--panel=openai/a,openai/b", "--model=openai/m")
	testenv.Equal(t, "checks", askedModels(got), "a b a")
	testenv.Contains(t, got.Reflection, "The panel: a, b.", "that of m")
}

func TestAFindingIsCheckedByAMemberThatDidNotRaiseIt(t *testing.T) {
	api := models(t, func(name, prompt string) string {
		switch {
		case strings.Contains(prompt, "STANDS:"):
			return "STANDS: yes"
		case strings.Contains(prompt, "SAME:"):
			return "SAME: none"
		}
		return fmt.Sprintf(`{"findings": [{"title": "Of both", "quote": "z = 3"}, {"title": "Of %s", "quote": "%[1]s = 1", "severity": "high"}]}`, name)
	})
	got := reflect(t, api, "--strategy=review", "--answer=a = 1\nb = 1\nz = 3", "--panel=openai/a,openai/b")
	testenv.Equal(t, "who raised each", fmt.Sprint(got.Findings[0].Models, got.Findings[1].Models, got.Findings[2].Models), "[a] [b] [a b]")
	testenv.Contains(t, got.Reflection, "The panel: a, b.", "(answer:1) Agreed: a. Dissented: b. Checked by b.", "(answer:2) Agreed: b. Dissented: a. Checked by a.", "Agreed: a, b. Dissented: none. Checked by")
}

func TestEachMemberAuditsEveryClaim(t *testing.T) {
	claim := `{"claims": [{"claim": "It passes", "status": "%s", "quote": "ok"}]}`
	api := models(t, answering(map[string]string{"a": fmt.Sprintf(claim, "supported"), "b": fmt.Sprintf(claim, "contradicted"), "c": fmt.Sprintf(claim, "contradicted")}))
	got := reflect(t, api, "--strategy=audit", "--answer=It passes", "--context=ok", "--panel=openai/a,openai/b,openai/c")
	testenv.Equal(t, "result", [2]any{got.Verdict, len(got.Claims)}, [2]any{"flawed", 1})
	testenv.Contains(t, got.Reflection, "a: supported; b: contradicted; c: contradicted")
}

func inBothVersions(t *testing.T, test func(*testing.T, string)) {
	for _, version := range []string{scripted.Older, scripted.Newer} {
		t.Run(version, func(t *testing.T) { test(t, version) })
	}
}

func TestTheHostIsAMemberAndNoOtherIsAskedTwice(t *testing.T) {
	inBothVersions(t, func(t *testing.T, version string) {
		api := models(t, answering(map[string]string{"a": "FINAL: a dozen"}))
		host := &scripted.Host{Version: version, Sample: scripted.Always(scripted.Says("FINAL: 12\nSAME: 1, 2"))}
		testenv.Serve(t, host, "OPENAI_BASE_URL="+api.URL, "--panel=openai/a,host")
		got := host.Reflect(t.Context(), calibrating)
		testenv.Equal(t, "result", [3]any{got.Verdict, askedModels(got), len(api.Requests())}, [3]any{"holds", "scripted-1 a scripted-1 a scripted-1", 2})
	})
}

func TestAReflectionGoesOnAtAnotherReplicaWithTheSamePanel(t *testing.T) {
	api := models(t, answering(map[string]string{"b": "FINAL: a dozen"}))
	replica := func(panel string) *scripted.Host {
		host := &scripted.Host{Version: scripted.Newer, Sample: scripted.Always(scripted.Says("FINAL: 12\nSAME: 1, 2"))}
		testenv.Serve(t, host, "OPENAI_BASE_URL="+api.URL, "--state-key", strings.Repeat("k", 32), "--panel", panel)
		return host
	}
	const panel = "host,openai/a,openai/b"
	result := replica(panel).Call(t.Context(), calibrating, "", nil)
	testenv.Contains(t, replica("host,openai/b").Call(t.Context(), calibrating, result.RequestState, nil).Outcome().Failure(), "another --model")
	for result.ResultType == "input_required" {
		host := replica(panel)
		result = host.Call(t.Context(), calibrating, result.RequestState, host.Respond(result))
	}
	got := result.Outcome()
	testenv.Equal(t, "result", [3]any{got.Verdict, askedModels(got), len(api.Requests())}, [3]any{"holds", "scripted-1 b b scripted-1 scripted-1", 4})
	testenv.Contains(t, got.Warnings(), "left out of the panel: openai/a")
}

func TestADeclineSendsNothingToTheOtherMembers(t *testing.T) {
	inBothVersions(t, func(t *testing.T, version string) {
		api := models(t, answering(nil))
		host := &scripted.Host{Version: version, Sample: scripted.Always(&scripted.Error{Code: -1, Message: "no"})}
		testenv.Serve(t, host, "OPENAI_BASE_URL="+api.URL, "--panel=openai/a,host", "--model=guided")
		for _, strategy := range []string{"critique", "verify", "calibrate", "review", "audit"} {
			testenv.Contains(t, host.Reflect(t.Context(), object{"question": "Q", "context": "C", "answer": "A", "strategy": strategy}).Failure(), "declined")
		}
		testenv.Equal(t, "requests", len(api.Requests()), 0)
	})
}

// paced is a reviewer that takes so long over each call.
type paced time.Duration

func pacedBy(name string) model.Model {
	pace, _ := time.ParseDuration(name)
	return paced(pace)
}

func (p paced) Complete(ctx context.Context, _ model.Prompt) (model.Reply, error) {
	select {
	case <-time.After(time.Duration(p)):
		return model.Reply{Model: time.Duration(p).String(), Text: `{"findings": [{"title": "T", "quote": "a = 1"}]}` + "\nSTANDS: yes"}, nil
	case <-ctx.Done():
		return model.Reply{}, context.Cause(ctx)
	}
}

func TestASlowMemberCannotHoldTheOthersFindingsPastTheDeadline(t *testing.T) {
	for panel, want := range map[string]string{
		"openai/1h,openai/10s":  "flawed [10s] after 1m15s",
		"host/1h,openai/10s":    "flawed [10s] after 1m10s",
		"host/1h,self":          "self: not asked, since the host's model stayed silent",
		"openai/40s,openai/45s": "flawed [40s 45s] after 1m25s",
	} {
		synctest.Test(t, func(t *testing.T) {
			sources, _ := source.Parse("guided", source.Options{Panel: panel, Concurrency: 8})
			sources.Replace(pacedBy)
			engine := mirror.Engine{Sources: sources, Deadline: 100 * time.Second, PartSize: 1000, Log: slog.New(slog.DiscardHandler)}
			start := time.Now()
			got, err := engine.Reflect(t.Context(), mirror.Call{Caller: source.Caller{Host: source.Together(paced(time.Hour))}, Request: mirror.Request{Question: "Q", Answer: "a = 1", Strategy: "review"}})
			if err != nil {
				testenv.Contains(t, err.Error(), want)
				return
			}
			testenv.Equal(t, panel, fmt.Sprint(got.Verdict, " ", got.Findings[0].Models, " after ", time.Since(start)), want)
		})
	}
}

func TestEachMembersKeyGoesToItsOwnAddressOnly(t *testing.T) {
	openAI, elsewhere := models(t, func(string, string) string { return "FINAL: 1" }), testenv.Endpoint(t, scripted.Sends(400, "{}"))
	anthropic := testenv.Endpoint(t, scripted.Sends(200, `{"model": "c", "stop_reason": "end_turn", "content": [{"type": "text", "text": "FINAL: 1"}]}`))
	got := testenv.Run(t, "", "OPENAI_API_KEY=key-of-openai", "ANTHROPIC_API_KEY=key-of-anthropic", "OPENAI_BASE_URL="+elsewhere.URL, "ANTHROPIC_BASE_URL="+anthropic.URL,
		"reflect", "Q", "--json", "--strategy=calibrate", "--model=openai/m", "--base-url", openAI.URL, "--panel=openai/a,anthropic/c").Outcome()
	testenv.Equal(t, "models, and requests elsewhere", [2]any{askedModels(got), len(elsewhere.Requests())}, [2]any{"a c a c a", 0})
	for api, want := range map[*scripted.Endpoint]string{openAI: "key-of-openai", anthropic: "key-of-anthropic"} {
		keys := regexp.MustCompile(`key-of-\w+`).FindAllString(fmt.Sprint(api.Requests()[0].Header), -1)
		testenv.Equal(t, "keys", strings.Join(slices.Compact(keys), " "), want)
	}
}

func TestAWrongPanelIsRefusedAtStart(t *testing.T) {
	for _, panel := range []string{"gpt-5", "cli/claude,", "host,guided", "cli/nobody"} {
		got := testenv.Run(t, "", "--panel", panel)
		testenv.Equal(t, panel, got.Status, 2)
		testenv.Contains(t, got.Stderr, "--panel: ", "is not a source", "openai/MODEL")
	}
	testenv.Contains(t, testenv.Run(t, "", "--panel=openai/a,ollama/b", "--base-url=http://127.0.0.1:1").Stderr, "--base-url needs exactly one")
}
