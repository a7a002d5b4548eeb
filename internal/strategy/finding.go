package strategy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// The severities and statuses of a finding.
const (
	High   = "high"
	Medium = "medium"
	Low    = "low"

	Confirmed   = "confirmed"
	Unconfirmed = "unconfirmed"
)

// A Finding is a fault that code has placed in the work. Its JSON is public.
type Finding struct {
	Title    string `json:"title"`
	Detail   string `json:"detail"`
	Severity string `json:"severity"`
	// File is empty for a finding in the draft.
	File  string `json:"file,omitempty"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
	// RaisedBy counts those of the Reviewers who named this fault.
	RaisedBy  int    `json:"raised_by"`
	Reviewers int    `json:"reviewers"`
	Status    string `json:"status"`
	// Models are those that raised it.
	Models []string `json:"models,omitempty"`

	// Sides says who of a panel raised it, who did not, and who checked it.
	Sides string `json:"-"`

	part int
	// raisers are the places of its reviews among all.
	raisers []int
}

// severities has the words that models use in place of ours. Any other counts as medium, so that it is not passed over.
var severities = map[string]string{"high": High, "critical": High, "blocker": High, "low": Low, "minor": Low, "nit": Low, "info": Low}

func newFinding(f reply.Finding) Finding {
	return Finding{
		Title:    cmp.Or(strings.TrimSpace(f.Title), text.OneLine(f.Detail, 100), "Untitled"),
		Detail:   f.Detail,
		Severity: cmp.Or(severities[strings.ToLower(strings.TrimSpace(f.Severity))], Medium),
		Status:   Unconfirmed,
	}
}

// Where returns the finding's place as file:line.
func (f Finding) Where() string { return fmt.Sprintf("%s:%d", cmp.Or(f.File, "answer"), f.Line) }

// String is the finding as its check is shown it.
func (f Finding) String() string {
	return text.Paragraphs(f.Title, "At "+f.Where()+":\n"+f.Quote, f.Detail)
}

// compare puts the stronger finding first.
func (f Finding) compare(other Finding) int {
	order := []string{High, Medium, Low, Confirmed, Unconfirmed}
	return cmp.Or(
		slices.Index(order, f.Severity)-slices.Index(order, other.Severity),
		slices.Index(order, f.Status)-slices.Index(order, other.Status),
		other.RaisedBy-f.RaisedBy,
	)
}
