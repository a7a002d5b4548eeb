package strategy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/quote"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// audit holds each claim of a draft against the evidence, and code looks up what is quoted for it.
var audit = Strategy{
	Name:     "audit",
	Summary:  "Check each claim of a report, such as \"the tests pass\", against the evidence.",
	Needs:    [][]string{{"answer"}, {"context", "files", "diff"}},
	perDepth: 4,
	reflect:  runAudit,
}

// An auditing is an audit under way.
type auditing struct {
	*run
	Conclusion
	evidence *quote.Finder
	sections []section
	// heard are the replies that could be read.
	heard []model.Reply
}

func runAudit(r *run) Conclusion {
	h := &auditing{run: r, evidence: quote.NewFinder(slices.Concat([]text.Document{{Text: r.Context}}, r.Documents, r.Work.Documents))}
	if slices.ContainsFunc(r.evidence(), func(text string) bool { return quotes(text, r.Answer) }) {
		h.warn("the evidence holds the draft, so a claim may be backed only by itself; pass the draft only as answer")
	}
	var rest string
	h.sections, rest = cutDraft(r.Answer, r.N)
	var prompts []model.Prompt
	for i := range h.sections {
		prompts = append(prompts, prompt.InTurn(h.auditPrompt(i), i))
	}
	first, ok := r.ask.All("auditing the claims", prompts...)
	if !ok {
		return h.Conclusion
	}
	for i, audited := range first {
		h.hear(&h.sections[i], audited)
	}
	h.askOthers(first)

	for _, s := range h.sections {
		if s.auditors == 0 {
			h.Claims = append(h.Claims, uncheckedClaims(s.text)...)
		}
		for _, c := range s.claims {
			h.Claims = append(h.Claims, c.decide())
		}
	}
	if rest != "" {
		h.Claims = append(h.Claims, uncheckedClaims(rest)...)
		h.warn("the draft was audited only up to line %d; raise depth, or pass the rest in another call", 1+strings.Count(strings.TrimRight(strings.TrimSuffix(r.Answer, rest), "\n"), "\n"))
	}
	h.conclude()
	return h.Conclusion
}

func (h *auditing) auditPrompt(i int) model.Prompt {
	s := h.sections[i]
	var listed []string
	for _, c := range s.claims {
		listed = append(listed, c.Claim)
	}
	return h.prompt("audit", prompt.RoomFor(s.text), prompt.With{"Section": s.text, "Number": i + 1, "Of": len(h.sections), "Claims": listed})
}

// askOthers puts each section to the rest of the panel, or as many times as the depth asks. They get the
// first auditor's list without its statuses, since claims that each had cut in its own way could not be counted.
func (h *auditing) askOthers(first []model.Reply) {
	var prompts []model.Prompt
	var asked []*section
	for i, r := range first {
		for turn := range max(h.Depth, r.Members) - 1 {
			prompts, asked = append(prompts, prompt.InTurn(h.auditPrompt(i), turn, r.Member)), append(asked, &h.sections[i])
		}
	}
	if prompts == nil {
		return
	}
	replies, _ := h.ask.All("auditing them again, blind", prompts...)
	for i, r := range replies {
		h.hear(asked[i], r)
	}
}

// hear takes one auditor's word on a section's claims.
func (h *auditing) hear(s *section, audited model.Reply) {
	claims, ok := reply.Claims.Read(audited.Text, h.shown)
	if ok && !audited.Truncated {
		s.auditors++
		h.heard = append(h.heard, audited)
	} else if audited.Text != "" {
		h.warn("an audit could not be read: cut off at max_tokens, or with no list of claims")
		// What can be read of it may count against the draft, but not for it.
		claims = slices.DeleteFunc(claims, func(c reply.Claim) bool { return h.vote(c, audited).status != Contradicted })
	}
	for _, c := range claims {
		text := cmp.Or(strings.TrimSpace(c.Claim), "A claim that the model did not name")
		at := slices.IndexFunc(s.claims, func(known Claim) bool { return claimKey(known.Claim) == claimKey(text) })
		if at < 0 {
			at, s.claims = len(s.claims), append(s.claims, Claim{Claim: text})
		}
		s.claims[at].votes = append(s.claims[at].votes, h.vote(c, audited))
	}
}

// vote holds an auditor's status to its quote.
func (h *auditing) vote(c reply.Claim, auditor model.Reply) vote {
	v := vote{status: strings.ToLower(strings.TrimSpace(c.Status)), missing: c.Missing, model: auditor.Model}
	switch v.status {
	case Supported, Contradicted:
		var found bool
		if v.at, found = h.evidence.Find(c.Quote, quote.Hint{}); !found {
			h.warn("a quote was not in the evidence, so its claim counts as unsupported")
			v.status = Unsupported
		}
	case Unsupported:
	default:
		v.status = Unchecked
	}
	return v
}

func (h *auditing) conclude() {
	count := map[string]int{}
	for _, c := range h.Claims {
		count[c.Status]++
	}
	var tally, lines []string
	for _, status := range claimStatuses {
		if count[status] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", count[status], status))
		}
	}
	for _, c := range WorstFirst(h.Claims)[:len(h.Claims)-count[Supported]] {
		lines = append(lines, "- "+c.String())
	}
	summary := "The verdict is uncertain: not every claim was borne out."
	switch h.Verdict = finding.Uncertain; {
	case len(h.Claims) == 0:
		summary = "The verdict is uncertain: no claim was found in the draft."
	case count[Contradicted] > 0:
		h.Verdict, summary = finding.Flawed, "The draft is flawed: the evidence contradicts it."
	case count[Supported] == len(h.Claims):
		h.Verdict, summary = finding.Holds, "The draft holds: each claim has a quote in the evidence."
	}
	if tally != nil {
		summary += fmt.Sprintf(" Of %s: %s.", text.Plural(len(h.Claims), "claim"), strings.Join(tally, ", "))
	}
	h.Reflection = text.Paragraphs(text.Sentences(summary, prompt.Credit(h.heard)), strings.Join(lines, "\n"))
}
