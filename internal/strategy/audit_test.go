package strategy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// claims is an auditor's reply, from each claim's text, status and quote.
func claims(triples ...string) string {
	list := []object{}
	for c := range slices.Chunk(triples, 3) {
		list = append(list, object{"claim": c[0], "status": c[1], "quote": c[2]})
	}
	return toJSON(object{"claims": list})
}

func statuses(c strategy.Conclusion) string {
	var all []string
	for _, claim := range c.Claims {
		all = append(all, fmt.Sprint(claim.Status, " ", claim.Line))
	}
	return strings.Join(all, ", ")
}

func TestWhatAuditConcludes(t *testing.T) {
	yes, no, unsure := claims("It builds.", "supported", "build ok"), claims("it builds", "contradicted", "1 failed"), claims("It builds", "unsupported", "")
	for name, c := range map[string]struct {
		replies         []string
		verdict         finding.Verdict
		claims, warning string
	}{
		"supported":                  {[]string{yes}, "holds", "supported 1", ""},
		"a second block":             {[]string{no + "\nAnd:\n" + claims("B", "supported", "build ok")}, "flawed", "contradicted 2, supported 1", ""},
		"a quote inside a word":      {[]string{claims("A", "supported", "uild ok")}, "uncertain", "unsupported 0", "not in the evidence"},
		"in other spacing and marks": {[]string{"So:\n```json\n" + claims("A", "Supported", "`build  ok`") + "\n```"}, "holds", "supported 1", ""},
		"one contradicted":           {[]string{claims("A", "supported", "build ok", "B", "contradicted", "1 failed")}, "flawed", "supported 1, contradicted 2", ""},
		"an invented support":        {[]string{claims("A", "supported", "0 failed")}, "uncertain", "unsupported 0", "not in the evidence"},
		"an invented contradiction":  {[]string{claims("A", "contradicted", "2 failed")}, "uncertain", "unsupported 0", "not in the evidence"},
		"no quote":                   {[]string{claims("A", "supported", "")}, "uncertain", "unsupported 0", "not in the evidence"},
		"the draft as its own proof": {[]string{claims("A", "supported", "It builds.")}, "uncertain", "unsupported 0", "not in the evidence"},
		"the question as proof":      {[]string{claims("A", "supported", "Mend it")}, "uncertain", "unsupported 0", "not in the evidence"},
		"a hedged status":            {[]string{claims("A", "mostly supported", "build ok")}, "uncertain", "unchecked 0", ""},
		"no claims":                  {[]string{claims()}, "uncertain", "", ""},
		"unreadable":                 {[]string{"Looks right."}, "uncertain", "unchecked 0, unchecked 0", "could not be read"},
		"cut off":                    {[]string{yes + "…"}, "uncertain", "unchecked 0, unchecked 0", "could not be read"},
		"a second auditor agrees":    {[]string{yes, yes}, "holds", "supported 1", ""},
		"a second finds no support":  {[]string{yes, unsure}, "uncertain", "unsupported 0", ""},
		"a second alone contradicts": {[]string{unsure, no}, "flawed", "contradicted 2", ""},
		"two against each other":     {[]string{yes, no}, "uncertain", "unsupported 0", ""},
		"two against one":            {[]string{yes, no, no}, "flawed", "contradicted 2", ""},
		"a second adds a claim":      {[]string{yes, claims("It builds.", "supported", "build ok", "B", "unsupported", "")}, "uncertain", "supported 1, unsupported 0", ""},
		"only a second is readable":  {[]string{"Hm.", no}, "flawed", "contradicted 2", "could not be read"},
	} {
		t.Run(name, func(t *testing.T) {
			in := strategy.Input{Question: "Mend it.", Context: "build ok\n1 failed", Answer: "It builds. Tests pass.", Depth: len(c.replies)}
			got, prompts := play(t, "audit", in, c.replies...)
			testenv.Equal(t, "result", [2]any{got.Verdict, statuses(got)}, [2]any{c.verdict, c.claims})
			warns(t, got, c.warning)
			for _, later := range prompts[1:] {
				testenv.Equal(t, "times that a later auditor sees the first's quote", strings.Count(later, "build ok"), 1)
			}
		})
	}
}

func TestALongDraftIsAuditedWholeOrSaysWhatWasLeft(t *testing.T) {
	supported := claims("A", "supported", "ok")
	for _, unit := range []string{"Step %04d is done.\n", "Step %04d is done. ", "第%04d步完成。", "é%04d"} {
		var draft strings.Builder
		for i := 0; draft.Len() < 20_000; i++ {
			fmt.Fprintf(&draft, unit, i)
		}
		in := strategy.Input{Question: "Q", Context: "ok", Answer: draft.String()}
		c, _ := play(t, "audit", in, slices.Repeat([]string{supported}, 4)...)
		testenv.Equal(t, "verdict and last status", [2]any{c.Verdict, c.Claims[len(c.Claims)-1].Status}, [2]any{finding.Uncertain, "unchecked"})
		warns(t, c, "raise depth")

		in.Depth = 2
		_, prompts := play(t, "audit", in)
		shown := ""
		for _, p := range prompts {
			_, section, _ := strings.Cut(p[strings.Index(p, "<draft-"):], ">\n")
			shown += section[:strings.Index(section, "\n</draft-")]
		}
		testenv.Equal(t, "the sections make up the draft", shown == in.Answer, true)
	}
}

func TestEvidenceThatHoldsTheDraftGetsAWarning(t *testing.T) {
	const report = "All 40 tests pass on Linux."
	c, _ := play(t, "audit", strategy.Input{Question: "Q", Context: "I said: " + report, Answer: report}, claims(report, "supported", report))
	warns(t, c, "backed only by itself")
}

func TestAShortenedAuditKeepsWhatIsWrong(t *testing.T) {
	var many []string
	for i := range 300 {
		many = append(many, fmt.Sprint("Claim ", i, strings.Repeat(" word", 20)), "supported", "ok")
	}
	host := &scripted.Host{Version: scripted.Newer, Sample: scripted.Always(scripted.Says(claims(append(many, "The last", "contradicted", "ok")...)))}
	testenv.Serve(t, host)
	got := host.Reflect(t.Context(), object{"question": "Q", "context": "ok", "answer": "A", "strategy": "audit"})
	testenv.Equal(t, "result", [3]any{got.Verdict, got.Claims[0].Claim, len(got.Last.Content[0].Text) <= 8002}, [3]any{"flawed", "The last", true})
	testenv.Contains(t, got.Warnings(), "items of its lists")
	testenv.Contains(t, host.Reflect(t.Context(), object{"question": "Q", "answer": "A", "strategy": "audit"}).Failure(), "audit needs context or files or diff")
}
