// Package finding holds the one type in which a fault travels, from a reviewer to a report.
package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// The severities of a finding, and what its check made of it.
const (
	High   = "high"
	Medium = "medium"
	Low    = "low"

	Confirmed   = "confirmed"
	Unconfirmed = "unconfirmed"
)

// The states of a finding that has a history. The last three are closed.
const (
	New  = "new"
	Open = "open"

	Fixed     = "fixed"
	Refuted   = "refuted"
	Dismissed = "dismissed"
)

// A Finding is a fault that code has placed in the work. Its JSON is public.
type Finding struct {
	// ID and State are set where there is a history.
	ID    string `json:"id,omitempty"`
	State string `json:"state,omitempty"`

	Title    string `json:"title"`
	Detail   string `json:"detail"`
	Severity string `json:"severity"`
	// File is empty for a finding in the draft.
	File  string `json:"file,omitempty"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
	// InChange says, in a review of a diff, whether the quote touches a changed line.
	InChange *bool `json:"in_change,omitempty"`
	// RaisedBy counts those of the Reviewers who named this fault.
	RaisedBy  int    `json:"raised_by"`
	Reviewers int    `json:"reviewers"`
	Status    string `json:"status"`
	// Models are those that raised it.
	Models       []string      `json:"models,omitempty"`
	Reproduction *Reproduction `json:"reproduction,omitempty"`
	// Reason says why a closed finding was closed.
	Reason string `json:"reason,omitempty"`

	Trail `json:"-"`
}

// A Trail is what the stages of one review hand on about a finding. No result shows it.
type Trail struct {
	// Raisers are the reports that it was made from. Peers are the models of a panel that read the same part.
	Raisers []Raiser
	Peers   []string
	// Sides says who of a panel raised it, who did not, and who checked it.
	Sides string
	// LookedUp is what was read for it besides the work. Notes are what its reviewer was told of folders, and of what is not there.
	LookedUp []text.Document
	Notes    []string
	// Checked is set once a check or a script has answered on it.
	Checked bool
	// FirstTitle and FirstDetail are its wording when the history first took it.
	FirstTitle, FirstDetail string
}

// A Raiser is one reviewer's report of a fault.
type Raiser struct {
	// Reviewer counts from 0 in each part. Member is its place in a panel, from 1.
	Part, Reviewer, Member int
	Model                  string
	// File and Line are where its own quote stands, and InChange whether that is on a changed line.
	File     string
	Line     int
	InChange bool
}

// Where returns the finding's place as file:line.
func (f Finding) Where() string { return fmt.Sprintf("%s:%d", cmp.Or(f.File, "answer"), f.Line) }

// String is the finding as a model is shown it.
func (f Finding) String() string {
	return text.Paragraphs(f.Title, "At "+f.Where()+":\n"+f.Quote, f.Detail)
}

// Serious reports whether the finding is above low.
func (f Finding) Serious() bool { return f.Severity != Low }

// Blocks reports whether the finding makes the work flawed.
func (f Finding) Blocks() bool { return f.Serious() && f.Status == Confirmed }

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
	if f.RaisedBy == 0 {
		return "raised by an earlier review; " + f.Status
	}
	return strings.TrimSuffix(fmt.Sprintf("raised by %d of %d reviewers; %s. %s", f.RaisedBy, f.Reviewers, f.Status, f.Sides), ". ")
}
