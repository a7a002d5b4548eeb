package eval

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/quote"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// What one plain call is asked. It gets the strategies' own formats, so that it loses on substance or not at all.
var (
	//go:embed prompts/draft.md
	checkDraft string
	//go:embed prompts/claim.md
	checkClaim string
	//go:embed prompts/code.md
	checkCode string
	//go:embed prompts/solve.md
	solve string
)

// plainTokens gives a plain call as much room as any step of a strategy.
const plainTokens = 4000

// A judge puts cases to a strategy and to one plain call.
type judge struct {
	mirror.Engine
	suite *Suite
	// replaying is set if no model is asked.
	replaying bool
	// turns has a lock for each [knownCase.key], so that a call which two cases share is made once, and has one reply.
	turns *sync.Map
}

// A pair is what the two made of one case.
type pair struct {
	strategy, baseline Trial
	warnings           []string
}

var errNoDraft = errors.New("the model's own draft was cut off, or had no FINAL line to grade")

// item judges all of an item's cases. In a replay it goes on past a missing reply, to learn which others still apply.
func (j *judge) item(ctx context.Context, it item) (pairs []pair, first error) {
	for _, c := range it.cases {
		p, err := j.one(ctx, c)
		if pairs, first = append(pairs, p), cmp.Or(first, err); err != nil && !j.replaying {
			break
		}
	}
	if first != nil {
		return nil, first
	}
	return pairs, nil
}

func (j *judge) one(ctx context.Context, c knownCase) (pair, error) {
	turn, _ := j.turns.LoadOrStore(c.key(j.suite), new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()
	if ctx.Err() != nil {
		return pair{}, context.Cause(ctx)
	}
	call, done, err := c.open()
	if err != nil {
		return pair{}, err
	}
	defer done()
	if c.needsDraft() {
		own, err := j.plain(ctx, call, solve, reply.Instruction(reply.Final))
		if err != nil {
			return pair{}, err
		}
		shown := reply.Shown(call.Context, call.Question)
		final, ok := reply.ReadFinal(own.Reflection, shown)
		if !ok {
			return pair{}, errNoDraft
		}
		// An agent's draft has no marker of ours, and a reply that agreed with one would look like a copy.
		call.Answer = reply.Trim(reply.Prose(own.Reflection, shown, reply.Final) + "\n\nAnswer: " + final)
		c.faulty = !SameValue(final, c.target)
	}
	call.Strategy = j.suite.strategy
	result, failed := j.Reflect(ctx, call)
	if failed != nil && !j.replaying {
		return pair{}, failed
	}
	if commit, ok := c.past.(*commit); ok { // Only a review is sent the message unasked.
		call.Context = commit.message
	}
	baseline, err := j.baseline(ctx, call)
	if err = cmp.Or(failed, err); err != nil {
		return pair{}, err
	}
	warnings := slices.DeleteFunc(result.Metadata.Warnings, func(w string) bool { return strings.HasPrefix(w, material.ErrNoChange.Error()) }) // See [version.open].
	return pair{c.grade(result), c.grade(baseline), warnings}, nil
}

// plain makes one call. The reflection is its reply, or nothing if that was cut off.
func (j *judge) plain(ctx context.Context, call mirror.Call, task, format string) (*mirror.Result, error) {
	call.Strategy, call.UserPrompt = "critique", strings.TrimSpace(task)+"\n\n"+format
	call.MaxTokens = cmp.Or(j.Defaults.MaxTokens, new(plainTokens))
	result, err := j.Reflect(ctx, call)
	if err == nil && result.Metadata.Truncated {
		result.Reflection = ""
	}
	return result, err
}

// baseline asks for the same judgement in one call, and takes the model at its word.
func (j *judge) baseline(ctx context.Context, call mirror.Call) (*mirror.Result, error) {
	if j.suite.strategy == "review" {
		return j.plainReview(ctx, call)
	}
	task, format := checkClaim, reply.Instruction(reply.Verdict)
	if j.suite.ofDrafts() {
		task, format = checkDraft, reply.Instruction(reply.Verdict, reply.Final)
	}
	result, err := j.plain(ctx, call, task, format)
	if err != nil {
		return nil, err
	}
	shown := reply.Shown(call.Context, call.Question, call.Answer)
	if verdict, ok := reply.ReadVerdict(result.Reflection, shown); ok {
		result.Verdict = finding.Verdict(verdict)
	}
	if final, ok := reply.ReadCorrection(result.Reflection, "", shown); ok && result.Verdict == finding.Flawed {
		result.RevisedAnswer = final
	}
	return result, nil
}

func (j *judge) plainReview(ctx context.Context, call mirror.Call) (*mirror.Result, error) {
	result, err := j.plain(ctx, call, checkCode, reply.Findings.Instruction())
	if err != nil {
		return nil, err
	}
	code, texts := append(result.Work.Documents, text.Document{Text: call.Answer}), []string{call.Context}
	for _, d := range code {
		texts = append(texts, d.Text)
	}
	raised, readable := reply.Findings.Read(result.Reflection, reply.Shown(texts...))
	finder := quote.NewFinder(code)
	for _, f := range raised {
		if finding.SeverityOf(f.Severity) == finding.Low {
			continue
		}
		line, _ := strconv.Atoi(strings.TrimSpace(f.Line)) // It is only a hint.
		at, found := finder.FindCode(f.Quote, quote.Hint{File: f.File, Line: line})
		if readable = readable && found; found {
			result.Findings = append(result.Findings, finding.Finding{File: at.Path, Line: at.Line, Status: finding.Confirmed})
		}
	}
	if result.Findings != nil {
		result.Verdict = finding.Flawed
	} else if readable {
		result.Verdict = finding.Holds
	}
	return result, nil
}

// grade holds a result against what is known.
func (c *knownCase) grade(r *mirror.Result) Trial {
	t := NewTrial(r, c.faulty)
	if c.near != nil {
		t.suspected = slices.ContainsFunc(r.Findings, c.lands)
		t.flagged = slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return c.lands(f) && f.Status == finding.Confirmed })
	}
	if c.target != "" {
		t.GradeRevision(func(revised string) bool { return SameValue(reply.Conclusion(revised), c.target) })
	}
	return t
}
