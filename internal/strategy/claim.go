package strategy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/quote"
	"github.com/toby/mirror-mcp/internal/text"
)

// The statuses of a claim.
const (
	Contradicted = "contradicted"
	Unsupported  = "unsupported"
	Unchecked    = "unchecked"
	Supported    = "supported"
)

var claimStatuses = []string{Contradicted, Unsupported, Unchecked, Supported}

// A Claim is something that the draft says is so. Its JSON is public.
type Claim struct {
	Claim  string `json:"claim"`
	Status string `json:"status"`
	// Quote is the evidence for or against it, as code found it. File is empty for the context.
	Quote string `json:"quote,omitempty"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`

	votes []vote
}

// A vote is one auditor's status for a claim.
type vote struct {
	model, status string
	at            quote.Place
	// missing is what would settle the claim.
	missing string
}

func claimKey(claim string) string { return strings.TrimSuffix(squeeze(claim), ".") }

// decide counts the votes. A contradiction has a quote behind it, so only support can outvote it.
func (c Claim) decide() Claim {
	count := map[string]int{}
	for _, v := range c.votes {
		count[v.status]++
	}
	switch {
	case count[Contradicted] > count[Supported]:
		c.Status = Contradicted
	case count[Contradicted] == 0 && count[Supported] > count[Unsupported]:
		c.Status = Supported
	case count[Unchecked] == len(c.votes):
		c.Status = Unchecked
	default:
		c.Status = Unsupported
	}
	if i := slices.IndexFunc(c.votes, func(v vote) bool { return v.status == c.Status }); i >= 0 {
		c.Quote, c.File, c.Line = c.votes[i].at.Quote, c.votes[i].at.Path, c.votes[i].at.Line
	}
	return c
}

// String says why a claim is not supported, and what would settle it.
func (c Claim) String() string {
	s, missing := c.Status+": "+text.OneLine(c.Claim, 200), ""
	var views []string
	split := false
	for _, v := range c.votes {
		missing, split = cmp.Or(missing, strings.TrimSpace(v.missing)), split || v.status != c.votes[0].status
		views = append(views, cmp.Or(v.model, "one auditor")+": "+v.status)
	}
	if split {
		s += "\n  The auditors differ. " + strings.Join(views, "; ") + "."
	}
	switch c.Status {
	case Contradicted:
		s += fmt.Sprintf("\n  %s:%d: %s", cmp.Or(c.File, "context"), c.Line, text.OneLine(c.Quote, 200))
	case Unsupported:
		s += "\n  To settle it: " + text.OneLine(cmp.Or(missing, "pass the output or the file that shows it, as context or files."), 200)
	}
	return s
}

// WorstFirst returns the claims, those that are supported last.
func WorstFirst(claims []Claim) []Claim {
	return slices.SortedStableFunc(slices.Values(claims), func(a, b Claim) int {
		return slices.Index(claimStatuses, a.Status) - slices.Index(claimStatuses, b.Status)
	})
}
