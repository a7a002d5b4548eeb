package eval

import (
	"cmp"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
)

// A Trial is one result, beside what is known of the work.
type Trial struct {
	result *mirror.Result
	faulty bool
	// flagged is set if the result stands by a fault, and suspected if it does not rule one out.
	flagged, suspected bool
	// graded is set if a revision could be told right from wrong, and turned if one changed which the draft is.
	graded, turned bool
}

// NewTrial takes a result by its verdict.
func NewTrial(r *mirror.Result, faulty bool) Trial {
	return Trial{result: r, faulty: faulty, flagged: r.Verdict == finding.Flawed, suspected: r.Verdict != finding.Holds}
}

// GradeRevision notes what taking the result's revised answer would do.
func (t *Trial) GradeRevision(isRight func(revised string) bool) {
	t.graded, t.turned = true, t.result.RevisedAnswer != "" && isRight(t.result.RevisedAnswer) == t.faulty
}

// A figure is a row of the table: a rate, a cost, or with neither, the AUROC.
type figure struct {
	// name is its key in JSON.
	name, label string
	// of names the strategies that it says something of, unless that is all.
	of string
	// A rate is the share of some trials for which something is so.
	among, which func(Trial) bool
	cost         func(*mirror.Metadata) int
	// charted is set for those that a user decides by.
	charted bool
}

const (
	byVerdict = "calibrate verify refine audit"
	revising  = "calibrate verify refine"
)

var figures = []figure{
	{name: "caught", label: "Errors caught", among: faulty, which: flagged, charted: true},
	{name: "false_alarms", label: "False alarms", among: sound, which: flagged, charted: true},
	{name: "caught_or_doubted", label: "Errors caught, counting `uncertain` too", of: byVerdict, among: faulty, which: suspected, charted: true},
	{name: "false_alarms_or_doubted", label: "False alarms, counting `uncertain` too", of: byVerdict, among: sound, which: suspected, charted: true},
	{name: "caught_or_doubted", label: "Errors caught, counting `unconfirmed` too", of: "review", among: faulty, which: suspected, charted: true},
	{name: "false_alarms_or_doubted", label: "False alarms, counting `unconfirmed` too", of: "review", among: sound, which: suspected, charted: true},
	{name: "flawed_anywhere", label: "Fixed code called `flawed`, on any line", of: "review", among: sound, which: calledFlawed},
	{name: "mended", label: "Wrong drafts fixed by a `flawed` revision", of: revising, among: gradedWrong, which: turnedByFlawed, charted: true},
	{name: "spoiled", label: "Right drafts spoiled by a `flawed` revision", of: revising, among: gradedRight, which: turnedByFlawed, charted: true},
	{name: "mended_by_any", label: "Wrong drafts fixed by any revision", of: "calibrate", among: gradedWrong, which: turned},
	{name: "spoiled_by_any", label: "Right drafts spoiled by any revision", of: "calibrate", among: gradedRight, which: turned},
	{name: "auroc", label: "AUROC of `confidence`", of: "calibrate"},
	{name: "undecided", label: "`uncertain`, or no verdict", among: every, which: undecided},
	{name: "calls", label: "Model calls, each", cost: func(m *mirror.Metadata) int { return m.ModelCalls }},
	{name: "input_tokens", label: "Input tokens, each", cost: func(m *mirror.Metadata) int { return m.InputTokens }},
	{name: "output_tokens", label: "Output tokens, each", cost: func(m *mirror.Metadata) int { return m.TokensUsed }},
}

func every(Trial) bool            { return true }
func faulty(t Trial) bool         { return t.faulty }
func sound(t Trial) bool          { return !t.faulty }
func flagged(t Trial) bool        { return t.flagged }
func suspected(t Trial) bool      { return t.suspected }
func gradedWrong(t Trial) bool    { return t.graded && t.faulty }
func gradedRight(t Trial) bool    { return t.graded && !t.faulty }
func turned(t Trial) bool         { return t.turned }
func turnedByFlawed(t Trial) bool { return t.turned && t.flagged }
func calledFlawed(t Trial) bool   { return t.result.Verdict == finding.Flawed }
func undecided(t Trial) bool      { return !calledFlawed(t) && t.result.Verdict != finding.Holds }

func tally(trials []Trial, among, which func(Trial) bool) (n int) {
	for _, t := range trials {
		if among(t) && which(t) {
			n++
		}
	}
	return n
}

func (f *figure) appliesTo(strategy string) bool {
	return f.of == "" || strings.Contains(f.of, strategy)
}

func (f *figure) measure(trials []Trial) *Estimate {
	switch {
	case f.among != nil:
		return Share(tally(trials, f.among, f.which), tally(trials, f.among, every))
	case f.cost != nil:
		var costs []float64
		for _, t := range trials {
			costs = append(costs, float64(f.cost(&t.result.Metadata)))
		}
		return Mean(costs)
	}
	return aurocOf(trials)
}

func (f *figure) format(e *Estimate) string {
	switch {
	case f.among != nil:
		return e.Percent()
	case f.cost != nil:
		return e.Amount()
	}
	return e.Decimal()
}

// aurocOf takes a confidence that could not be measured as one half.
func aurocOf(trials []Trial) *Estimate {
	if tally(trials, every, func(t Trial) bool { return t.result.Confidence != nil }) == 0 {
		return nil
	}
	confidences := map[bool][]float64{}
	for _, t := range trials {
		confidences[t.faulty] = append(confidences[t.faulty], *cmp.Or(t.result.Confidence, new(0.5)))
	}
	return AUROC(confidences[false], confidences[true])
}
