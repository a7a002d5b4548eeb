package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// anyStep is a reply that each step of each strategy can read.
const anyStep = "1. Is it one?\n2. Is it odd?\n\n" + `{"findings": [{"title": "T", "severity": "high", "quote": "a = 1"}]}` + "\n" +
	`{"claims": [{"claim": "a = 1", "status": "supported", "quote": "a = 1"}]}` + "\n\nSAME: none\n\nSTANDS: yes\n\nVERDICT: holds\n\nFINAL: a = 1"

var budgetField = regexp.MustCompile(`"(?:max_tokens|max_output_tokens|maxOutputTokens|num_predict)":(\d+)`)

func budgetOf(r scripted.Request) int {
	n, _ := strconv.Atoi(budgetField.FindStringSubmatch(r.Text)[1])
	return n
}

// A thinker is a model that thinks for so many tokens before each answer.
type thinker struct {
	api
	thinks int
	// A request for more than limit, if that is set, gets the rejection.
	limit            int
	rejection        scripted.Responder
	wasted, rejected atomic.Int32
}

func (m *thinker) respond(w http.ResponseWriter, r scripted.Request) {
	switch budget := budgetOf(r); {
	case m.limit > 0 && budget > m.limit:
		m.rejected.Add(1)
		m.rejection(w, r)
	case budget < m.thinks+100:
		m.wasted.Add(1)
		scripted.Sends(200, m.thoughtOnly)(w, r)
	default:
		used := strconv.Itoa(m.thinks + 100)
		scripted.Sends(200, strings.NewReplacer(`"Yes."`, strconv.Quote(anyStep), ":42}", ":"+used+"}", ":40}", ":"+used+"}").Replace(m.answer))(w, r)
	}
}

func (m *thinker) run(t *testing.T, strategy string, args ...string) scripted.Outcome {
	address := testenv.Endpoint(t, m.respond).URL
	if strings.HasSuffix(m.path, "/responses") {
		address += m.path
	}
	return m.reflect(t, address, append(args, "--strategy", strategy, "--answer=a = 1", "--context=a = 1")...)
}

var responses = api{
	kind: "openai", keyVar: "OPENAI_API_KEY", path: "/v1/responses",
	answer:      `{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"Yes."}]}],"usage":{"output_tokens":42}}`,
	thoughtOnly: `{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},"output":[{"type":"reasoning"}]}`,
}

func TestAModelThatThinksFor20000TokensWorksAtTheDefaults(t *testing.T) {
	for _, a := range append(apis(), responses) {
		for strategy, verdict := range map[string]string{"critique": "", "calibrate": "holds", "verify": "holds", "refine": "holds", "audit": "holds", "review": "flawed"} {
			t.Run(a.kind+a.path+" "+strategy, func(t *testing.T) {
				m := &thinker{api: a, thinks: 20_000}
				got := m.run(t, strategy)
				testenv.Equal(t, "result", [3]any{got.Failure(), got.Verdict, got.Metadata.Truncated}, [3]any{"", verdict, false})
				testenv.Lacks(t, got.Warnings(), "used up")
				if strategy == "review" {
					testenv.Equal(t, "calls wasted, and warnings", fmt.Sprint(m.wasted.Load(), got.Warnings()), "0")
				}
			})
		}
	}
}

func TestAModelWithASmallWindowOrOutputLimitStillWorks(t *testing.T) {
	for _, c := range []struct {
		status, limit, thinks int
		// atMost is how many requests may be rejected, over the review's three reviewers, merge and checks.
		atMost int32
		said   string
	}{
		{400, 4096, 0, 3, "max_tokens is too large: 29000. This model supports at most 4096 completion tokens, whereas you provided 29000."},
		{400, 1024, 0, 3, "max_tokens: 29000 > 1024, which is the maximum allowed number of output tokens for m"},
		{400, 8192, 6000, 3, "it has a maxOutputTokens value of 29000 but the supported range is from 1 (inclusive) to 8193 (exclusive)."},
		{400, 24_000, 20_000, 3, "max_completion_tokens is too large: 29000. This model supports at most 24000 completion tokens."},
		{400, 24_000, 20_000, 7, "This model's maximum context length is 24100 tokens. However, you requested 29900 tokens."},
		{422, 3000, 0, 12, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 3100."},
		{400, 900, 0, 30, "Too many tokens."},
		{400, 4096, 0, 3, "Invalid request"},
		{402, 5000, 0, 9, "This request requires more credits, or fewer max_tokens."},
		{413, 6000, 0, 9, "Request too large for model m on tokens per minute (TPM): Limit 6000, Requested 29900"},
		{429, 6000, 0, 9, "Request too large for m. The input or output tokens must be reduced in order to run successfully."},
	} {
		m := &thinker{api: chat, thinks: c.thinks, limit: c.limit, rejection: scripted.Sends(c.status, fmt.Sprintf(`{"error":{"message":%q}}`, c.said))}
		got := m.run(t, "review")
		testenv.Equal(t, c.said, fmt.Sprint(got.Failure(), got.Warnings(), got.Verdict, m.wasted.Load()), "flawed0")
		if n := m.rejected.Load(); n == 0 || n > c.atMost {
			t.Errorf("%s: %d requests were rejected", c.said, n)
		}
	}
}

func TestReasoningTokensSetsTheRoom(t *testing.T) {
	for flag, want := range map[string]string{"0": "--reasoning-tokens", "25000": "--reasoning-tokens", "50000": "flawed"} {
		m := &thinker{api: chat, thinks: 40_000}
		got := m.run(t, "review", "--reasoning-tokens", flag)
		testenv.Contains(t, got.Failure()+got.Verdict, want)
		testenv.Equal(t, flag+": no call is wasted twice", m.wasted.Load() <= 3, true)
	}
}

func TestABudgetThatWasGivenGrowsOnlyOnceItHasRunOut(t *testing.T) {
	e := testenv.Endpoint(t, (&thinker{api: chat, thinks: 3000}).respond)
	chat.reflect(t, e.URL, "--strategy=review", "--answer=a = 1", "--max-tokens=5000")
	for _, r := range e.Requests() {
		testenv.Equal(t, "budget", budgetOf(r), 5000)
	}
	testenv.Equal(t, "verdict", (&thinker{api: chat, thinks: 20_000}).run(t, "review", "--max-tokens=5000").Verdict, "flawed")
}

func TestThinkingThatIsNotMarkedGetsRoomInLaterStepsToo(t *testing.T) {
	said := strings.Repeat("Hm. ", 20_000) + `{"findings": [{"title": "T", "quote": "a = 1"}]}`
	body, _ := json.Marshal(scripted.Object{
		"choices": []scripted.Object{{"finish_reason": "stop", "message": scripted.Object{"content": said}}}, "usage": scripted.Object{"completion_tokens": 20_050},
	})
	api := testenv.Endpoint(t, scripted.Sends(http.StatusOK, string(body)))
	testenv.Run(t, "", "reflect", "Q", "--strategy=review", "--answer=a = 1", "--reviewers=1", "--model=openai/m", "--base-url", api.URL)
	testenv.Equal(t, "the check's budget", budgetOf(api.Requests()[1]), 27_000)
}
