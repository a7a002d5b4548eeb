package strategy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func finals(values ...string) (replies []string) {
	for _, value := range values {
		replies = append(replies, "Working.\nFINAL: "+value)
	}
	return replies
}

func confidence(c strategy.Conclusion) float64 {
	if c.Confidence == nil {
		return -1
	}
	return *c.Confidence
}

func TestWhatCalibrateConcludes(t *testing.T) {
	const none, unread, sql = -1, "It may be 7.", "DELETE FROM sessions\nWHERE expired;"
	five := func(value string, more ...string) []string { return append(slices.Repeat(finals(value), 5), more...) }
	for name, c := range map[string]struct {
		answer     string
		replies    []string
		confidence float64
		verdict    finding.Verdict
		revised    string
		warning    string
	}{
		"the commonest, with no draft": {"", finals("1", "2", "2", "2", "3"), 0.6, "", "", ""},
		"a worked draft":               {"2 + 5 = 7\n7 * 1 = 7\nA: 7", finals("7", "7", "7", "7", "8"), 0.8, "uncertain", "", ""},
		"all agree, on two lines":      {sql, five(sql), 1, "holds", "", ""},
		"a revision of two lines":      {"DELETE FROM sessions", five(sql, "SAME: none"), 0, "flawed", sql, ""},
		"one letter":                   {"git branch -D x", five("git branch -d x", "SAME: none"), 0, "flawed", "git branch -d x", ""},
		"another notation":             {"25%", five("1/4", "SAME: 1, 2"), 1, "holds", "", ""},
		"none can tell":                {"7", five("cannot tell"), none, "uncertain", "", ""},
		"most cannot tell":             {"7", finals("8", "8", "Cannot tell.", "I can't tell from this", "cannot tell"), none, "uncertain", "", ""},
		"some cannot tell":             {"7", finals("7", "7", "7", "cannot tell", "cannot tell"), 0.6, "uncertain", "", ""},
		"no majority, no revision":     {"7", finals("1", "1", "2", "2", "3"), 0, "uncertain", "", ""},
		"a majority for another":       {"7", finals("1", "1", "1", "2", "3"), 0, "flawed", "1", ""},
		"a contested majority":         {"7", finals("1", "1", "1", "1", "7"), 0.2, "uncertain", "1", ""},
		"two votes are no majority":    {"7", append(finals("1", "1", "2"), unread, unread), 0, "uncertain", "", "2 of 5 samples were left out"},
		"a cut-off sample has no vote": {"7", finals("7", "7", "7", "7", "1…"), 1, "holds", "", "max_tokens"},
		"too few to count":             {"7", append(finals("7", "7"), unread, "", ""), none, "uncertain", "", "1 of 5"},
		"prose, grouped":               {"It is in France", append(finals("Paris", "Paris.", "France's capital", "Lyon", "Paris"), "SAME: 1, 2, 4"), 0.8, "uncertain", "", ""},
		"grouping unreadable":          {"The capital", five("Paris", "Hm."), none, "uncertain", "", "grouping"},
		"grouping out of range":        {"Lyon", append(finals("Paris", "Paris", "Paris", "Paris", "Lyon"), "SAME: 1, 9"), 0.2, "uncertain", "", "grouping"},
		"grouping never came":          {"The capital", five("Paris"), none, "uncertain", "", "grouping"},
		"numbers are never grouped":    {"7", append(finals("7", "8", "8", "8", "just over six"), "SAME: 3, 1, 2"), 0.4, "uncertain", "8", ""},
		"ungrouped, it is not flawed":  {"7", append(finals("8", "8", "8", "8", "seven"), "Hm."), 0, "uncertain", "8", "grouping"},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := play(t, "calibrate", strategy.Input{Question: "Q", Answer: c.answer}, c.replies...)
			testenv.Equal(t, "result", [3]any{confidence(got), got.Verdict, got.RevisedAnswer}, [3]any{c.confidence, c.verdict, c.revised})
			testenv.Equal(t, "called contested", strings.Contains(got.Reflection, "contested"), c.revised != "" && c.verdict == "uncertain")
			warns(t, got, c.warning)
		})
	}
}

func TestTemperatureZeroGetsAWarning(t *testing.T) {
	host := &scripted.Host{Version: scripted.Newer, Sample: scripted.Always(scripted.Says("FINAL: 8"))}
	testenv.Serve(t, host)
	got := host.Reflect(t.Context(), object{"question": "Q", "strategy": "calibrate", "answer": 7, "temperature": 0})
	testenv.Contains(t, got.Warnings(), "not independent")
	testenv.Contains(t, got.Last.Content[0].Text, `"confidence":0,`)
}
