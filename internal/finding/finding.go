// Package finding holds the one type in which a fault travels, from a reviewer to a report.
package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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

	Part int `json:"-"`
	// Raisers are the places of its reviews among all.
	Raisers []int `json:"-"`
}

// Where returns the finding's place as file:line.
func (f Finding) Where() string { return fmt.Sprintf("%s:%d", cmp.Or(f.File, "answer"), f.Line) }

// String is the finding as its check is shown it.
func (f Finding) String() string {
	return text.Paragraphs(f.Title, "At "+f.Where()+":\n"+f.Quote, f.Detail)
}

// Compare puts the stronger finding first.
func (f Finding) Compare(other Finding) int {
	order := []string{High, Medium, Low, Confirmed, Unconfirmed}
	return cmp.Or(
		slices.Index(order, f.Severity)-slices.Index(order, other.Severity),
		slices.Index(order, f.Status)-slices.Index(order, other.Status),
		other.RaisedBy-f.RaisedBy,
	)
}

// Agreement says how many raised the finding, and what its check made of it.
func (f Finding) Agreement() string {
	return strings.TrimSuffix(fmt.Sprintf("raised by %d of %d reviewers; %s. %s", f.RaisedBy, f.Reviewers, f.Status, f.Sides), ". ")
}
