package source_test

import (
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/testenv"
)

var long = strings.Repeat("Evidence.\n", 10_000)

func TestLongSharedTextIsPaidForOnce(t *testing.T) {
	for strategy, c := range map[string]struct {
		reply string
		calls int
	}{
		"calibrate": {"FINAL: a = 1", 5},
		"verify":    {"A?\nB?\nC?\nVERDICT: holds", 5},
		"review":    {`{"findings": []}` + "\nNEED: a", 6},
	} {
		biller := &scripted.Biller{Text: c.reply}
		api := testenv.Endpoint(t, biller.Respond)
		got := testenv.Run(t, "", "reflect", "Q", "--json", "--context", long, "--answer=a = 1", "--strategy", strategy, "--model=anthropic/m", "--base-url", api.URL)
		m, one := got.Outcome().Metadata, len(long)/4
		testenv.Equal(t, strategy+": calls, and times sent and cached", [3]int{m.ModelCalls, m.InputTokens / one, m.CachedTokens / one}, [3]int{c.calls, c.calls, c.calls - 1})
		testenv.Equal(t, strategy+": under twice the price", biller.Cost() < 2*float64(one), true)
		testenv.Contains(t, got.Stderr, " cached) and ")
	}
}

func TestTextThatIsShortOrSentOnceIsNotMarked(t *testing.T) {
	api := testenv.Endpoint(t, (&scripted.Biller{Text: "FINAL: 1"}).Respond)
	for strategy, context := range map[string]string{"critique": long, "calibrate": long[:8000]} {
		testenv.Run(t, "", "reflect", "Q", "--context", context, "--strategy", strategy, "--model=anthropic/m", "--base-url", api.URL)
	}
	testenv.Equal(t, "requests", len(api.Requests()), 6)
	for _, r := range api.Requests() {
		testenv.Lacks(t, r.Text, "cache_control")
	}
}

func TestOpenAIsCallsShareOneCacheKey(t *testing.T) {
	for name, marks := range map[string]int{"gpt-5.5": 0, "gpt-5.6": 1} {
		api := testenv.Endpoint(t, scripted.Chats("FINAL: 1"))
		m := reflect(t, api, "--context", long, "--strategy=calibrate", "--model=openai/"+name).Metadata
		for _, r := range api.Requests() {
			testenv.Equal(t, name+": key and marks", [2]any{r.JSON["prompt_cache_key"], strings.Count(r.Text, "prompt_cache_breakpoint")}, [2]any{api.Requests()[0].JSON["prompt_cache_key"].(string), marks})
		}
		testenv.Equal(t, "times sent, by an estimate", [3]any{m.InputTokens / (len(long) / 4), m.InputEstimated, m.TokensEstimated}, [3]any{5, true, false})
	}
}

// askAgain sends one prompt, and then the same with more after it, as a later round trip would: by a replay.
func askAgain(t *testing.T, entry string, api *scripted.Endpoint) model.Outcome {
	sources, _ := source.Parse(entry, source.Options{BaseURL: api.URL, Concurrency: 8})
	first, second, transcript := blind("review", 1, long), blind("again", 1, long), source.Transcript{}
	first[0].Cache = true
	sources.Open(source.Caller{}, transcript).Ask(t.Context(), first)
	replay := sources.Open(source.Caller{}, transcript)
	replay.Ask(t.Context(), first)
	return replay.Ask(t.Context(), second).Outcomes[0]
}

func TestALonePromptThatIsSentAgainIsPaidForOnce(t *testing.T) {
	testenv.Equal(t, "cached tokens", askAgain(t, "anthropic/m", testenv.Endpoint(t, (&scripted.Biller{Text: "Yes."}).Respond)).Cached, len(long)/4)

	api := testenv.Endpoint(t, scripted.Chats("Yes."))
	askAgain(t, "openai/gpt-5.6", api)
	testenv.Equal(t, "requests", len(api.Requests()), 2)
	for _, r := range api.Requests() {
		testenv.Contains(t, r.Text, "prompt_cache_breakpoint", `"prompt_cache_key":"`+model.Text{long}.Digest())
	}
}

func TestAPromptThatIsAllSharedHasNoBlankPart(t *testing.T) {
	api := testenv.Endpoint(t, (&scripted.Biller{Text: "Yes."}).Respond)
	sources, _ := source.Parse("anthropic/m", source.Options{BaseURL: api.URL, Concurrency: 8})
	sources.Open(source.Caller{}, source.Transcript{}).Ask(t.Context(), []model.Prompt{{Shared: model.Text{long}, Cache: true}})
	testenv.Contains(t, api.Requests()[0].Text, "cache_control")
	testenv.Lacks(t, api.Requests()[0].Text, `"text":""`)
}
