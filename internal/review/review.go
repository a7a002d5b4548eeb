// Package review finds the faults in work, as a list of stages over one type of finding.
//
// Each stage takes findings and returns findings. One that removes a finding gives its
// reason, so all that a reviewer raised is either in the result or accounted for.
// Like any strategy, a review asks the same questions when it is given the same replies.
package review

import (
	"cmp"
	"embed"
	"fmt"
	"slices"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

var stages = []func(*review, []finding.Finding) outcome{ask, place, merge, check, reproduce}

// What each unit of depth buys.
const (
	PartsPerDepth     = 4
	ReviewersPerDepth = 3
	checksPerDepth    = 8
	scriptsPerDepth   = 4
)

// Input is what a review knows of the request.
type Input struct {
	Question, Context string
	// Documents are more context, each under its name.
	Documents []text.Document
	// Work has been cut into parts.
	Work *material.Material
	// Instructions, if set, replace the reviewers' own. Thread is an excerpt of the earlier turns.
	Instructions, Thread string
	Depth                int
	Options
}

// Options are what only a review takes.
type Options struct {
	// Reviewers is how many read each part, or 0 for what the depth buys.
	Reviewers int
	Project   Project
	// Kept are the history's findings that bear on this review.
	Kept []finding.Kept
	// KeptIn, if set, returns its others in a file that a reviewer looked up.
	KeptIn func(file string) []finding.Kept
	// Sandbox is nil unless findings are to be proved by running.
	Sandbox Sandbox
}

// A Project is the code around the work. See [material.Material.LookUp] and [material.Material.File].
type Project interface {
	LookUp(needs []string, shown []text.Document) []material.Found
	File(name string, line int) (text.Document, bool)
}

// A Result is what a review came to.
type Result struct {
	// Verdict is empty if nothing was reviewed.
	Verdict    finding.Verdict
	Reflection string
	// Findings were raised by this review, or are open in the files that it read. Elsewhere are the other open ones.
	Findings, Elsewhere []finding.Finding
	Removed             []Removal
	// Incomplete is set if a failure left a part unreviewed, or a finding above low unchecked.
	Incomplete bool
	// Unreviewed are the files of those parts.
	Unreviewed []string
	Warnings   []string
}

// A Removal is a finding that left the review, and why.
type Removal struct {
	finding.Finding
	// Cause is [Unplaced], [Surplus], or the state in which it was closed. Its Reason has the details.
	Cause string
	// By is the model that decided it, if one did.
	By string
}

// The causes for which a finding leaves with no decision on it. Above low, each bars "holds".
const (
	// Unplaced is a quote that is not in the work.
	Unplaced = "unplaced"
	// Surplus is past what one reviewer may raise.
	Surplus = "surplus"
)

// An outcome is what a stage made of its findings.
type outcome struct {
	findings []finding.Finding
	removed  []Removal
	warnings []string
	// doubts each bar "holds".
	doubts []string
	// unreviewed are the files that too few reviewers read. unchecked are the findings above low whose check failed.
	unreviewed []string
	unchecked  []finding.Finding
	// reviews are the reviewers' replies that could be read.
	reviews []model.Reply
}

func (o *outcome) warn(format string, args ...any) {
	o.warnings = append(o.warnings, fmt.Sprintf(format, args...))
}

func (o *outcome) remove(f finding.Finding, cause, reason, by string) {
	f.Reason = reason
	o.removed = append(o.removed, Removal{f, cause, by})
}

// then returns the outcome of one more stage.
func (o outcome) then(next outcome) outcome {
	return outcome{
		next.findings, append(o.removed, next.removed...), append(o.warnings, next.warnings...), append(o.doubts, next.doubts...),
		append(o.unreviewed, next.unreviewed...), append(o.unchecked, next.unchecked...), append(o.reviews, next.reviews...),
	}
}

// A review is what every stage may use, and none changes.
type review struct {
	Input
	ask    prompt.Ask
	writer *prompt.Writer
}

//go:embed *.md
var files embed.FS

var templates = prompt.Parse(files, "*.md")

func start(in Input, ask prompt.Ask) *review {
	in.Reviewers = cmp.Or(in.Reviewers, ReviewersPerDepth*in.Depth)
	return &review{in, ask, prompt.NewWriter(templates)}
}

// Run reviews. The result is fit to return even if ask cut it short.
func Run(in Input, ask prompt.Ask) Result {
	r := start(in, ask)
	if len(r.Work.Parts) == 0 {
		return r.nothingToReview()
	}
	var all outcome
	for _, stage := range stages {
		all = all.then(stage(r.knowing(all.findings), all.findings))
	}
	return r.conclude(all)
}

// A page is what a template sees.
type page struct {
	*review
	*prompt.Page
	With prompt.With
}

func (r *review) prompt(name string, need int, with prompt.With) model.Prompt {
	return r.writer.Write(name+".md", need, func(p *prompt.Page) any { return page{r, p, with} })
}

// shown returns the text whose marker lines a reply may only be copying.
func (r *review) shown(documents ...[]text.Document) *reply.Material {
	texts := append([]string{r.Question, r.Context}, r.Work.Messages...)
	for _, d := range slices.Concat(append(documents, r.Documents, r.Work.RulesFor(r.Work.Reviewed()))...) {
		texts = append(texts, d.Text)
	}
	return reply.Shown(texts...)
}

// knowing returns the review with the history of each file outside the work in which one of the findings lies.
func (r *review) knowing(findings []finding.Finding) *review {
	with, asked := *r, map[string]bool{}
	for _, f := range findings {
		if r.KeptIn != nil && f.Raisers != nil && !asked[f.File] && !r.reviews(f.File) {
			with.Kept, asked[f.File] = slices.Concat(with.Kept, r.KeptIn(f.File)), true
		}
	}
	return &with
}

// kept returns what the history has under a finding's id.
func (r *review) kept(f finding.Finding) (finding.Kept, bool) {
	if i := slices.IndexFunc(r.Kept, func(k finding.Kept) bool { return k.ID == f.ID }); i >= 0 {
		return r.Kept[i], true
	}
	return finding.Kept{}, false
}

// reviews reports whether a file is among those of the work.
func (r *review) reviews(file string) bool {
	return slices.Contains(r.Work.Deleted, file) || len(r.documentsOf(file)) > 0
}

// bears reports whether a finding bears on this review's verdict.
func (r *review) bears(f finding.Finding) bool { return f.RaisedBy > 0 || r.reviews(f.File) }

// documentsOf returns what the reviewers were sent of one file.
func (r *review) documentsOf(file string) []text.Document {
	return slices.DeleteFunc(r.Work.Reviewed(), func(d text.Document) bool { return d.Path != file })
}
