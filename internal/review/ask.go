package review

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

const (
	// startingPoints is how many ask.md has.
	startingPoints = 6
	reviewerTokens = 4000
	// maxRaised bounds what is taken from one reviewer.
	maxRaised = 100
	// A reviewer has so many rounds of look-ups, of so many each. One in each three is invited to.
	lookUpRounds = 2
	lookUpsEach  = 8
	invitedEvery = 3
)

// A reviewer reads one part, over as many rounds as it needs.
type reviewer struct {
	part, number int
	lookUps
	raised []finding.Finding
	// last is its last reply. unreadable is the one that it was asked to give again.
	last       model.Reply
	unreadable string
	readable   bool
}

// ask has each part read by reviewers who are blind to each other, to the thread and to the history.
func ask(r *review, _ []finding.Finding) (o outcome) {
	var all []*reviewer
	for part := range r.Work.Parts {
		for number := range r.Reviewers {
			all = append(all, &reviewer{part: part, number: number})
		}
	}
	inRounds(r, all, func(round, open int) string {
		if round > 0 {
			return "going on with " + text.Plural(open, "reviewer")
		}
		return fmt.Sprintf("reviewing, %s on %s", text.Plural(r.Reviewers, "reviewer"), text.Plural(len(r.Work.Parts), "part"))
	})
	unreadable := 0
	for part := range slices.Chunk(all, r.Reviewers) {
		o.collect(r, part)
		for _, v := range part {
			if !v.readable && v.unreadable != "" {
				unreadable++
			}
		}
	}
	if unreadable > 0 {
		o.warn("%d of %d reviews could not be read, although asked for again: cut off at max_tokens, or with no valid list of findings", unreadable, len(all))
		o.doubts = append(o.doubts, text.Plural(unreadable, "review")+" could not be read")
	}
	return o
}

func (v *reviewer) prompt(r *review) model.Prompt {
	part := r.Work.Parts[v.part]
	with := prompt.With{
		"Part": part, "Rules": r.Work.RulesFor(part), "Others": r.namesBeside(part), "Start": v.number % startingPoints,
		"Found": v.found, "Unreadable": v.unreadable,
	}
	hasMore := r.Work.Snapshot != nil || len(r.Work.Parts) > 1
	if v.unreadable == "" && v.rounds < lookUpRounds && (v.number%invitedEvery == 0 || v.rounds > 0) && hasMore {
		with["MayLookUp"], with["Rounds"] = lookUpsEach, lookUpRounds-v.rounds
	}
	p := prompt.InTurn(r.prompt("ask", reviewerTokens, with), v.number)
	p.Cache = with["MayLookUp"] != nil // Its start will go out again.
	return p
}

// hear takes a reply, and reports whether the reviewer is to be asked again.
func (v *reviewer) hear(r *review, said model.Reply) (again bool) {
	if said.Text == "" {
		return false
	}
	part := r.Work.Parts[v.part]
	shown := r.shown(part, v.documents())
	raised, readable := reply.Findings.Read(said.Text, shown)
	for _, f := range raised { // Even those of a reply that is not its last: only a check may take one back.
		v.raised = append(v.raised, v.newFinding(f, said))
	}
	v.last = said
	asks := v.rounds < lookUpRounds && v.more(r.Project, reply.ReadNeeds(prompt.Whole(said), lookUpsEach, shown), part)
	if asks && (readable || !reply.Findings.Tried(said.Text, shown)) {
		return true
	}
	if v.readable = readable && !said.Truncated; v.readable || v.unreadable != "" {
		return false
	}
	v.unreadable = said.Text
	return true
}

func (v *reviewer) newFinding(f reply.Finding, said model.Reply) finding.Finding {
	line, _ := strconv.Atoi(strings.TrimSpace(f.Line)) // It is only a hint.
	return finding.Finding{
		Title: cmp.Or(strings.TrimSpace(f.Title), text.OneLine(f.Detail, 100), "Untitled"), Detail: f.Detail,
		Severity: finding.SeverityOf(f.Severity), Status: finding.Unconfirmed, File: f.File, Line: max(line, 0), Quote: f.Quote,
		Trail: finding.Trail{Raisers: []finding.Raiser{{Part: v.part, Reviewer: v.number, Member: said.Member, Model: said.Model}}},
	}
}

// collect takes what the reviewers of one part raised. The part is reviewed if most of them were readable.
func (o *outcome) collect(r *review, reviewers []*reviewer) {
	var read []model.Reply
	for _, v := range reviewers {
		if v.readable {
			read = append(read, v.last)
		}
	}
	if o.reviews = append(o.reviews, read...); 2*len(read) <= len(reviewers) {
		for _, d := range r.Work.Parts[reviewers[0].part] {
			o.unreviewed = append(o.unreviewed, cmp.Or(d.Path, "answer"))
		}
	}
	for _, v := range reviewers {
		slices.SortStableFunc(v.raised, finding.Finding.Compare)
		for i, f := range v.raised {
			if f.Reviewers, f.LookedUp, f.Notes = len(read), v.about(f), v.notesAbout(f); prompt.FromPanel(read) {
				f.Peers = prompt.Models(read)
			}
			if i < maxRaised {
				o.findings = append(o.findings, f)
			} else {
				o.remove(f, Surplus, "its reviewer raised over 100", "")
			}
		}
		if surplus := len(v.raised) - maxRaised; surplus > 0 {
			o.warn("dropped the %s that one reviewer raised past its first 100; review less at once", text.Plural(surplus, "finding"))
		}
	}
}

// maxOtherNames bounds the changed files that a prompt names. Every deleted one is named besides.
const maxOtherNames = 100

// namesBeside lists the changed files that some documents do not show.
func (r *review) namesBeside(documents []text.Document) string {
	skip, deleted := map[string]bool{}, map[string]bool{}
	for _, d := range documents {
		skip[d.Path] = true
	}
	for _, name := range r.Work.Deleted {
		deleted[name] = true
	}
	var names []string
	others := 0
	for _, name := range r.Work.Changed {
		switch {
		case skip[name]:
		case deleted[name]:
			names = append(names, name+" (deleted)")
		default:
			if others++; others <= maxOtherNames {
				names = append(names, name)
			}
		}
	}
	if others > maxOtherNames {
		names = append(names, fmt.Sprintf("and %d more", others-maxOtherNames))
	}
	return text.Clip(strings.Join(names, "\n"), 100_000)
}
