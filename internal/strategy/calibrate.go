package strategy

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
)

//go:embed calibrate.md
var calibrateText texts

const samplesPerDepth = 5

// calibrate is self-consistency: solve the problem afresh several times, and count.
var calibrate = Strategy{Name: "calibrate", blind: true, perDepth: samplesPerDepth, text: calibrateText, run: runCalibrate}

func runCalibrate(in Input, t *transcript) Conclusion {
	requested := samplesPerDepth * in.Depth
	shown := in.blind()
	prompt := paragraphs(defuse(shown, finalMarker), in.instruct(calibrateText.get("solve")), calibrateText.get("format"))
	samples, ok := t.ask(fmt.Sprintf("solving afresh %d times", requested), slices.Repeat([]string{prompt}, requested)...)
	if !ok {
		return Conclusion{}
	}

	var c Conclusion
	var votes []vote
	unread := 0
	for i, sample := range samples {
		if final, ok := finalOf(sample.whole(), shown); ok {
			votes = append(votes, vote{parseAnswer(final), sample.Text})
			c.step(fmt.Sprintf("Sample %d", i+1), model.Clip(final, 200))
		} else if sample.Text != "" {
			unread++
		}
	}
	if unread > 0 {
		c.warn(fmt.Sprintf("%d of %d samples were left out: cut off at max_tokens, or with no FINAL line to read", unread, requested))
	}
	if in.Temperature == 0 {
		c.warn("at temperature 0 the samples are not independent, so their agreement says little")
	}
	counts := fmt.Sprintf("%d of the %d requested samples could be read", len(votes), requested)
	if 2*len(votes) <= requested {
		first := samples[slices.IndexFunc(samples, func(r Reply) bool { return r.Text != "" })]
		c.Reflection = paragraphs("No confidence could be measured: only "+counts+".", "One sample:", first.Text)
		return c
	}

	tally := newTally(votes, in.Answer)
	grouped := true
	if tally.needsGrouping() {
		listed := paragraphs(tagged("question", in.Question), tagged("answers", tally.numbered()))
		reply, answered := t.askOne("grouping the answers", paragraphs(defuse(listed, sameMarker), calibrateText.get("group")))
		if grouped = tally.merge(reply.whole()); !grouped && answered {
			c.warn("the model's grouping could not be read, so only answers in the same words count as equal")
		}
	}
	c.report(tally, counts, requested, grouped)
	return c
}

// report puts the tally into words and fields.
func (c *Conclusion) report(t *tally, counts string, requested int, grouped bool) {
	groups := t.byVotes()
	top, readable := groups[0], 0
	var parts []string
	for _, g := range groups {
		readable += len(g.votes)
		parts = append(parts, fmt.Sprintf("%d for %s", len(g.votes), g.label()))
	}
	subject, name := top, "the commonest answer"
	if t.draft != nil {
		subject, name = t.draft, "the draft"
	}
	finding := fmt.Sprintf("%d of %d independent samples agree with %s.", len(subject.votes), readable, name)
	// Ungrouped, a draft in other words than the samples may still mean the same.
	comparable := grouped || subject == top || subject.answer.differs(top.answer)
	if comparable || len(subject.votes) > 0 {
		c.Confidence = new(float64(len(subject.votes)) / float64(readable))
	} else {
		finding = "No confidence could be measured: the draft's wording could not be compared with the samples'."
	}
	// A majority of all that were requested, since a wrong revision is the costliest mistake.
	if comparable && subject != top && 2*len(top.votes) > requested {
		c.RevisedAnswer = top.votes[0].text
		finding += " A majority gives " + top.label() + " instead."
	}
	c.Reflection = paragraphs(
		finding+" The tally: "+strings.Join(parts, "; ")+". "+counts+".",
		"The reasoning of one sample for "+top.label()+":",
		top.votes[0].reasoning,
	)
}
