package strategy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/answer"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/quote"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// review has blind reviewers raise findings, which code places, a call merges, and more calls try to refute.
var review = Strategy{
	Name:          "review",
	Summary:       "Find the faults in a change or in files: placed, counted and checked.",
	Needs:         [][]string{{"diff", "files", "answer"}},
	PartsPerDepth: 4,
	perDepth:      3,
	reflect:       runReview,
}

const (
	// startingPoints is how many review.md has.
	startingPoints = 6
	reviewerTokens = 4000
	// maxRaised bounds what is taken from one reviewer.
	maxRaised = 30
)

// An inquiry is a review under way.
type inquiry struct {
	*run
	Conclusion
	// reviews has each part's in turn, and readable those of each part that could be read.
	reviews  []model.Reply
	readable [][]model.Reply
	// dropped counts the findings above low that could not be placed.
	dropped int
}

func runReview(r *run) Conclusion {
	q := &inquiry{run: r}
	if len(r.Work.Parts) == 0 {
		q.Reflection = text.Paragraphs("Nothing was reviewed, so there is no verdict.", listSkipped("Left out:", r.Work.Skipped))
		if slices.ContainsFunc(r.Work.Skipped, isReviewable) {
			q.warn("some of what was left out is code, and still needs a review")
		}
		return q.Conclusion
	}
	var prompts []model.Prompt
	for _, part := range r.Work.Parts {
		for i := range r.N {
			prompts = append(prompts, seated(r.prompt("review", reviewerTokens, with{"Part": part, "Start": i % startingPoints}), i))
		}
	}
	replies, ok := r.ask(fmt.Sprintf("reviewing, %d reviewers on %s", r.N, text.Plural(len(r.Work.Parts), "part")), prompts...)
	if !ok {
		return q.Conclusion
	}
	q.reviews = replies
	q.Findings = q.merge(q.place())
	q.check()
	q.conclude()
	return q.Conclusion
}

// place returns the reviewers' findings whose quotes are in the work.
func (q *inquiry) place() (placed []finding.Finding) {
	var partOf []int
	for i, part := range q.Work.Parts {
		partOf = append(partOf, slices.Repeat([]int{i}, len(part))...)
	}
	finder := quote.NewFinder(slices.Concat(q.Work.Parts...))
	q.readable = make([][]model.Reply, len(q.Work.Parts))
	var unplaced []string
	unread := 0
	for i, r := range q.reviews {
		part := i / q.N
		raised, ok := reply.Findings.Read(whole(r), q.shown)
		if ok && len(raised) <= maxRaised {
			q.readable[part] = append(q.readable[part], r)
		} else if r.Text != "" {
			unread++
		}
		for _, f := range raised[:min(len(raised), maxRaised)] {
			one := newFinding(f)
			at, found := find(finder, f.Quote, f.File, func(document int) bool { return partOf[document] == part })
			if found {
				one.File, one.Line, one.Quote = at.Path, at.Line, at.Quote
				one.Part, one.Raisers = partOf[at.Document], []int{i}
				placed = append(placed, one)
				continue
			}
			if unplaced = append(unplaced, one.Title); one.Severity != finding.Low {
				q.dropped++
			}
		}
	}
	if unread > 0 {
		q.warn("%d of %d reviews could not be read in full: cut off at max_tokens, or with no list of findings", unread, len(q.reviews))
	}
	if unplaced != nil {
		q.warn("dropped %s whose quote is not in the work: %s", text.Plural(len(unplaced), "finding"), text.OneLine(strings.Join(slices.Compact(unplaced), "; "), 300))
	}
	return placed
}

// find looks a quote up as it is, and then without the code marks that a model may have put around it.
func find(finder *quote.Finder, quoted, file string, seen func(int) bool) (quote.Place, bool) {
	if at, found := finder.Find(quoted, file, seen); found {
		return at, true
	}
	bare, wrapped := text.Unfence(quoted)
	if !wrapped {
		bare, wrapped = answer.Unquote(strings.TrimSpace(quoted))
	}
	if !wrapped {
		return quote.Place{}, false
	}
	return finder.Find(bare, file, seen)
}

// merge makes one finding of those that name one fault, and puts the strongest first.
func (q *inquiry) merge(raised []finding.Finding) (merged []finding.Finding) {
	var groups []answer.Group
	var distinct []string
	for i, f := range raised {
		line := text.OneLine(f.Where()+": "+f.Title+" "+f.Detail, 600)
		at := slices.Index(distinct, line)
		if at < 0 {
			at, distinct, groups = len(groups), append(distinct, line), append(groups, nil)
		}
		groups[at] = append(groups[at], i)
	}
	if len(groups) > 1 {
		merging, _ := q.askOne("merging the findings", q.prompt("merge", roomFor(""), with{"Findings": distinct}))
		sets, ok := reply.ReadSame(whole(merging), len(groups), reply.Shown(distinct...))
		if !ok {
			q.warn("no merging could be read from the model, so one fault may be listed more than once")
		}
		groups = answer.Join(groups, sets, func(_, _ answer.Group) bool { return false })
	}
	for _, g := range groups {
		f := raised[slices.MinFunc(g, func(a, b int) int { return raised[a].Compare(raised[b]) })]
		f.Raisers = nil
		for _, i := range g {
			f.Raisers = append(f.Raisers, raised[i].Raisers...)
		}
		q.count(&f)
		merged = append(merged, f)
	}
	slices.SortStableFunc(merged, finding.Finding.Compare)
	return merged
}

// count says who raised a finding. A reviewer counts once, whichever parts it raised it in.
func (q *inquiry) count(f *finding.Finding) {
	slices.Sort(f.Raisers)
	seats := map[int]bool{}
	for _, i := range f.Raisers {
		seats[i%q.N] = true
	}
	raised := q.raised(*f)
	f.RaisedBy, f.Reviewers, f.Models = len(seats), max(len(q.readable[f.Part]), len(seats)), modelsOf(raised)
	f.Sides = sides(raised, slices.DeleteFunc(slices.Clone(q.readable[f.Part]), func(r model.Reply) bool { return slices.Contains(f.Models, r.Model) }))
}

func (q *inquiry) raised(f finding.Finding) (reviews []model.Reply) {
	for _, i := range f.Raisers {
		reviews = append(reviews, q.reviews[i])
	}
	return reviews
}

func isReviewable(s material.Skip) bool { return s.Reviewable }

// conclude gives the verdict. It is "holds" only if there is no reason for doubt.
func (q *inquiry) conclude() {
	serious := map[string]int{}
	var lines, doubts []string
	for _, f := range q.Findings {
		if f.Severity != finding.Low {
			serious[f.Status]++
		}
		lines = append(lines, text.Sentences(fmt.Sprintf("- %s, %s: %s (%s)", f.Severity, f.Status, text.OneLine(f.Title, 160), f.Where()), f.Sides))
	}
	if n := serious[finding.Unconfirmed]; n > 0 {
		doubts = append(doubts, text.Plural(n, "finding")+" could be neither confirmed nor refuted")
	}
	if q.dropped > 0 {
		doubts = append(doubts, text.Plural(q.dropped, "finding")+" could not be placed")
	}
	if slices.ContainsFunc(q.readable, func(read []model.Reply) bool { return 2*len(read) <= q.N }) {
		doubts = append(doubts, "too few of the reviewers gave a readable reply")
	}
	unread := slices.DeleteFunc(slices.Clone(q.Work.Skipped), func(s material.Skip) bool { return !s.Reviewable })
	if len(unread) > 0 {
		doubts = append(doubts, "some of the work went unread")
	}

	summary := "The work holds: all of it was read, and no fault above low was found that stands."
	switch q.Verdict = finding.Holds; {
	case serious[finding.Confirmed] > 0:
		q.Verdict, summary = finding.Flawed, "The work is flawed: "+text.Plural(serious[finding.Confirmed], "fault")+" above low stood up to a check."
		if doubts != nil {
			summary += " Besides, " + strings.Join(doubts, "; ") + "."
		}
	case doubts != nil:
		q.Verdict, summary = finding.Uncertain, "The verdict is uncertain: "+strings.Join(doubts, "; ")+"."
	}
	summary += fmt.Sprintf(" %d reviewers were asked, blind to each other.", q.N)
	if len(q.Steps) > 0 {
		summary += " " + text.Plural(len(q.Steps), "finding") + " fell when checked."
	}
	q.Reflection = text.Paragraphs(text.Sentences(summary, credit(slices.Concat(q.readable...))), strings.Join(lines, "\n"), listSkipped("Not reviewed:", unread))
}

func listSkipped(heading string, skipped []material.Skip) string {
	if len(skipped) == 0 {
		return ""
	}
	const most = 10
	for _, s := range skipped[:min(len(skipped), most)] {
		heading += "\n- " + s.Path + ": " + s.Reason
	}
	if len(skipped) > most {
		heading += fmt.Sprintf("\n- and %d more", len(skipped)-most)
	}
	return heading
}

// severities has the words that models use in place of ours. Any other counts as medium, so that it is not passed over.
var severities = map[string]string{"high": finding.High, "critical": finding.High, "blocker": finding.High, "low": finding.Low, "minor": finding.Low, "nit": finding.Low, "info": finding.Low}

func newFinding(f reply.Finding) finding.Finding {
	return finding.Finding{
		Title:    cmp.Or(strings.TrimSpace(f.Title), text.OneLine(f.Detail, 100), "Untitled"),
		Detail:   f.Detail,
		Severity: cmp.Or(severities[strings.ToLower(strings.TrimSpace(f.Severity))], finding.Medium),
		Status:   finding.Unconfirmed,
	}
}
