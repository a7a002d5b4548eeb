package strategy_test

import (
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

const flawed, holds = "The sum is off.\nVERDICT: flawed", "Fine.\nVERDICT: holds"

func TestWhatRefineConcludes(t *testing.T) {
	for name, c := range map[string]struct {
		replies          []string
		verdict          finding.Verdict
		revised, warning string
	}{
		"a draft that holds":   {[]string{holds}, "holds", "", ""},
		"no verdict to read":   {[]string{"Hm."}, "uncertain", "", "could not be read"},
		"an unchecked one":     {[]string{flawed, "    12"}, "flawed", "    12", "went unchecked"},
		"a cut-off revision":   {[]string{flawed, "They ma…"}, "flawed", "", "max_tokens"},
		"the same draft again": {[]string{flawed, draft}, "flawed", "", "no new draft"},
	} {
		got, prompts := play(t, "refine", pens, c.replies...)
		testenv.Equal(t, name, [3]any{got.Verdict, got.RevisedAnswer, len(prompts)}, [3]any{c.verdict, c.revised, len(c.replies)})
		warns(t, got, c.warning)
	}
}

func TestARevisionGetsRoomForTheWholeDraft(t *testing.T) {
	file := strings.Repeat("\ttotal += prices[i] * counts[i] // One more line.\n", 118)
	host := &scripted.Host{Version: scripted.Older, Sample: func(s scripted.Sampling) any {
		switch {
		case strings.Contains(s.Text(), "VERDICT:"):
			return scripted.Says(flawed)
		case s.MaxTokens < len(file)/3:
			return scripted.CutOff(file[:s.MaxTokens*3])
		}
		return scripted.Says("// Mended.\n" + file)
	}}
	testenv.Serve(t, host)
	arguments := object{"question": "Q", "answer": file, "strategy": "refine"}
	testenv.Equal(t, "at the defaults", host.Reflect(t.Context(), arguments).RevisedAnswer, "// Mended.\n"+file)
	arguments["max_tokens"] = 500
	testenv.Contains(t, host.Reflect(t.Context(), arguments).Warnings(), "a revision was cut off")
}
