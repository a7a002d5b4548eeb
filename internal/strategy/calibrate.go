package strategy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/answer"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// calibrate is self-consistency: solve the problem afresh several times, and count.
var calibrate = Strategy{
	Name:     "calibrate",
	Summary:  "Measure confidence: solve the problem afresh several times, and count the agreement.",
	perDepth: 5,
	reflect:  runCalibrate,
}

// A poll is the readable samples. Its tally has their answers, and then the draft if there is one.
type poll struct {
	samples []model.Reply
	answers []answer.Answer
	tally   *answer.Tally
	// grouped is set if answers in different groups are known to differ.
	grouped bool
	// unsure counts the samples that could not tell. They back no answer.
	unsure int
}

func runCalibrate(r *run) (c Conclusion) {
	c.warnIfNotBlind(r.Input)
	prompts := slices.Repeat([]model.Prompt{r.prompt("solve", prompt.RoomFor(r.Answer), nil)}, r.N)
	for i, p := range prompts {
		prompts[i] = prompt.InTurn(p, i)
	}
	samples, ok := r.ask.All(fmt.Sprintf("solving afresh %d times", r.N), prompts...)
	if !ok {
		return c
	}
	if r.Temperature == 0 && (!prompt.FromPanel(samples) || len(prompt.Models(samples)) < r.N) {
		c.warn("at temperature 0 the samples are not independent, so their agreement says little")
	}
	if r.Answer != "" {
		c.Verdict = finding.Uncertain
	}
	p := c.readSamples(r, samples)
	if 2*len(p.samples) <= r.N {
		why := fmt.Sprintf("only %d of the %d requested samples could be read.", len(p.samples), r.N)
		if p.unsure > 0 {
			why = fmt.Sprintf("%d of the %d samples could not tell from what they were shown; pass the facts that they need as context or files.", p.unsure, r.N)
		}
		first := samples[slices.IndexFunc(samples, func(s model.Reply) bool { return s.Text != "" })]
		c.Reflection = text.Paragraphs("No confidence could be measured: "+why,
			"One sample:", reply.Prose(first.Text, r.shown, reply.Final))
		return c
	}

	if r.Answer != "" {
		p.answers = append(p.answers, draftBeside(r.Answer, p.answers...))
	}
	p.tally = answer.NewTally(p.answers)
	if p.grouped = p.tally.Settled(); !p.grouped {
		grouping, _ := r.ask.One("grouping the answers", r.prompt("group", prompt.RoomFor(""), prompt.With{"Answers": p.tally.Texts()}))
		var sets [][]int
		if sets, p.grouped = reply.ReadSame(prompt.Whole(grouping), len(p.tally.Groups), reply.Shown(append(p.tally.Texts(), r.Question)...)); !p.grouped {
			c.warn("no grouping could be read from the model, so only answers that are surely the same count as equal")
		}
		p.tally.Merge(sets)
	}
	c.count(r, p)
	return c
}

func (c *Conclusion) readSamples(r *run, samples []model.Reply) (p poll) {
	unread := 0
	for i, sample := range samples {
		if final, ok := reply.ReadFinal(prompt.Whole(sample), r.shown); ok && reply.IsCannotTell(final) {
			p.unsure++
			c.step(sample, fmt.Sprintf("Sample %d", i+1), final)
		} else if ok {
			p.samples, p.answers = append(p.samples, sample), append(p.answers, answer.Of(final))
			c.step(sample, fmt.Sprintf("Sample %d", i+1), final)
		} else if sample.Text != "" {
			unread++
		}
	}
	if unread > 0 {
		c.warn("%d of %d samples were left out: cut off at max_tokens, or with no FINAL line to read", unread, r.N)
	}
	return p
}

// count puts the tally into words and fields.
func (c *Conclusion) count(r *run, p poll) {
	draft := len(p.samples) // Its place in the tally. It has no vote.
	read := len(p.samples) + p.unsure
	var backers answer.Group
	var others []answer.Group
	for _, g := range p.tally.Groups {
		if slices.Contains(g, draft) {
			backers = g[:len(g)-1]
		} else {
			others = append(others, g)
		}
	}
	ranked := answer.Ranked(append([]answer.Group{backers}, others...)) // The draft wins a tie.
	top := ranked[0]
	label := func(g answer.Group) string { return `"` + text.OneLine(p.answers[g[0]].Text, 120) + `"` }

	subject, name := backers, "the draft"
	if r.Answer == "" {
		subject, name = top, "the commonest answer"
	}
	summary := fmt.Sprintf("%d of %d independent samples agree with %s.", len(subject), read, name)
	// Ungrouped, a draft in other words than the samples may still mean the same.
	opposed := r.Answer != "" && !slices.Equal(top, backers) && (p.grouped || p.tally.Differ(top, answer.Group{draft}))
	if len(subject) > 0 || opposed {
		c.Confidence = new(float64(len(subject)) / float64(read))
	} else {
		summary = "No confidence could be measured: the draft's wording could not be compared with the samples'."
	}
	switch {
	case len(backers) == read:
		c.Verdict = finding.Holds
	case !opposed || 2*len(top) <= r.N: // Of all that were requested, since a wrong revision is the costliest mistake.
	case len(backers) == 0 && p.grouped:
		c.Verdict, c.RevisedAnswer = finding.Flawed, p.answers[top[0]].Text
		summary += " A majority gives " + label(top) + " instead."
	default:
		c.RevisedAnswer = p.answers[top[0]].Text
		summary += " A majority gives " + label(top) + " instead, but that is contested: check it before you take it."
	}

	var parts []string
	for _, g := range ranked {
		if len(g) > 0 {
			parts = append(parts, fmt.Sprintf("%d for %s", len(g), label(g)))
		}
	}
	if p.unsure > 0 {
		parts = append(parts, fmt.Sprintf("%d could not tell", p.unsure))
	}
	c.Reflection = fmt.Sprintf("%s The tally: %s. %d of the %d requested samples could be read.", summary, strings.Join(parts, "; "), read, r.N)
	var agreed, dissented []model.Reply
	for i, sample := range p.samples {
		if slices.Contains(subject, i) {
			agreed = append(agreed, sample)
		} else {
			dissented = append(dissented, sample)
		}
	}
	if c.Confidence == nil || !prompt.FromPanel(p.samples) { // Then it is not known who dissents.
		agreed, dissented = nil, nil
	}
	c.Reflection = text.Sentences(c.Reflection, cmp.Or(prompt.Sides(prompt.Models(agreed), prompt.Models(dissented)), prompt.Credit(p.samples)))
	if reasoning := reply.Prose(p.samples[top[0]].Text, r.shown, reply.Final); reasoning != "" {
		c.Reflection = text.Paragraphs(c.Reflection, "The reasoning of one sample for "+label(top)+":", reasoning)
	}
}
