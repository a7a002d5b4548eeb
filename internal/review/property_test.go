package review_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/review"
	"github.com/toby/mirror-mcp/internal/testenv"
	"github.com/toby/mirror-mcp/internal/text"
)

// A chaos is a model that does anything, and notes what it did.
type chaos struct {
	*rand.Rand
	// raised has the title of each finding that went in, and whether it is above low.
	raised map[string]bool
	// refuted are the prompts of the checks that said no.
	refuted []string
	// readable counts the last replies that could be read, by part. garbled counts the replies that were never put right.
	readable map[string]int
	garbled  int
}

var partName = regexp.MustCompile(`path="(\w+\.py)"`)

func (c *chaos) reviews(p string) model.Reply {
	var blocks []string
	for range 1 + c.IntN(2) {
		findings := []object{}
		for range c.IntN(5) / 3 {
			title, severity := fmt.Sprintf("fault %d.", len(c.raised)), []string{"high", "P2", "nit"}[c.IntN(3)]
			c.raised[title] = severity != "nit"
			findings = append(findings, object{"title": title, "severity": severity, "quote": fmt.Sprintf("step(%d)", c.IntN(44))}) // There are 40.
		}
		blocks = append(blocks, report(findings...))
	}
	said := model.Reply{Text: strings.Join(blocks, "\nAnd:\n")}
	isRetry := strings.Contains(p, "</your_last_reply-")
	switch c.IntN(8) {
	case 0:
		said.Text += `{"findings": [{"title": "a "bare" mark"}]}`
	case 1:
		said.Truncated = true
	default:
		c.readable[partName.FindStringSubmatch(p)[1]]++
		if isRetry {
			c.garbled--
		}
		return said
	}
	if !isRetry {
		c.garbled++
	}
	return said
}

func (c *chaos) reply(p string) model.Reply {
	switch roll := c.IntN(12); {
	case roll == 0:
		return model.Reply{}
	case roll == 1 && (!isReview(p) || strings.Count(p, "</look_up-") < 2 && !strings.Contains(p, "</your_last_reply-")):
		return model.Reply{Text: fmt.Sprint("NEED: name", c.Int())}
	case isReview(p):
		return c.reviews(p)
	case isMerge(p):
		return model.Reply{Text: fmt.Sprintf("SAME: %d, %d\nSAME: 1, %d", 1+c.IntN(2), 1+c.IntN(4), 1+c.IntN(5))}
	case roll < 9:
		c.refuted = append(c.refuted, p)
		return model.Reply{Text: "It cannot happen.\n" + no}
	}
	return model.Reply{Text: []string{yes, "STANDS: unsure", "Hm."}[c.IntN(3)]}
}

func TestNoFindingIsLostAndNoUnreadWorkHolds(t *testing.T) {
	verdicts := map[finding.Verdict]int{}
	for seed := range uint64(1500) {
		c := &chaos{Rand: rand.New(rand.NewPCG(seed, 21)), raised: map[string]bool{}, readable: map[string]int{}}
		in := ofDraft("")
		in.Reviewers = 1 + c.IntN(3)
		for _, name := range []string{"a.py", "b.py"} {
			d := text.Document{Path: name}
			for i := range 20 {
				d.Text += fmt.Sprintf("step(%d)\n", 20*len(in.Work.Documents)+i)
			}
			in.Work.Documents = append(in.Work.Documents, d)
		}
		parts := 2 - c.IntN(8)/7
		in.Work.Cut("", 200, parts)
		deadline := 1 + c.IntN(12)
		got := review.Run(in, func(step prompt.Step) (replies []model.Reply, ok bool) {
			if deadline--; deadline < 0 {
				return nil, false
			}
			for _, p := range step.Prompts {
				replies = append(replies, c.reply(p.Text().String()))
			}
			return replies, true
		})
		verdicts[got.Verdict]++

		unread := 2*c.readable["a.py"] <= in.Reviewers || parts == 2 && 2*c.readable["b.py"] <= in.Reviewers
		mayHold := !unread && parts == 2 && c.garbled == 0
		for title, serious := range c.raised {
			has := func(f finding.Finding) bool { return strings.Contains(f.Title+f.Detail, title) }
			gone := slices.IndexFunc(got.Removed, func(r review.Removal) bool { return has(r.Finding) })
			switch stays := slices.ContainsFunc(got.Findings, has); {
			case stays == (gone >= 0):
				t.Fatalf("seed %d: %q is in the result: %v, and removed: %v", seed, title, stays, gone >= 0)
			case stays:
				mayHold = mayHold && !serious
			case got.Removed[gone].Reason == "":
				t.Fatalf("seed %d: %q left with no reason", seed, title)
			case got.Removed[gone].Cause != finding.Refuted:
				mayHold = mayHold && !serious
			case !slices.ContainsFunc(c.refuted, func(p string) bool { return strings.Contains(p, title) }):
				t.Fatalf("seed %d: %q fell, and no check that saw it said no", seed, title)
			}
		}
		if (got.Verdict == finding.Holds) != mayHold || unread && !got.Incomplete {
			t.Fatalf("seed %d: may hold: %v, unread: %v, and got %+v", seed, mayHold, unread, got)
		}
	}
	testenv.Equal(t, fmt.Sprint("each verdict is common: ", verdicts), min(verdicts[finding.Holds], verdicts[finding.Flawed], verdicts[finding.Uncertain]) > 50, true)
}
