package strategy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
)

// A vote is one sample's answer.
type vote struct {
	answer
	reasoning string
}

// A group is the votes for one answer.
type group struct {
	answer answer
	votes  []vote
}

func (g *group) label() string { return `"` + model.OneLine(g.votes[0].text, 120) + `"` }

// A tally groups equal answers. The draft, if any, is in a group but has no vote.
type tally struct {
	groups []*group
	draft  *group
}

func newTally(votes []vote, draft string) *tally {
	var answers []answer
	for _, v := range votes {
		answers = append(answers, v.answer)
	}
	if draft != "" {
		answers = append(answers, conclusionOf(draft))
	}
	harmonize(answers)

	t := &tally{}
	for i, a := range answers {
		at := slices.IndexFunc(t.groups, func(g *group) bool { return g.answer.equals(a) })
		if at < 0 {
			at, t.groups = len(t.groups), append(t.groups, &group{answer: a})
		}
		g := t.groups[at]
		g.answer.unit = cmp.Or(g.answer.unit, a.unit) // So that a bare 18 cannot join 18 km to 18 miles.
		if i < len(votes) {
			g.votes = append(g.votes, votes[i])
		} else {
			t.draft = g
		}
	}
	return t
}

// needsGrouping reports whether two groups might be one answer in different words.
func (t *tally) needsGrouping() bool {
	for i, a := range t.groups {
		for _, b := range t.groups[:i] {
			if !a.answer.differs(b.answer) {
				return true
			}
		}
	}
	return false
}

// numbered lists the groups for a model. It does not say which is the draft.
func (t *tally) numbered() string {
	var lines []string
	for i, g := range t.groups {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, model.OneLine(g.answer.text, 2000)))
	}
	return strings.Join(lines, "\n")
}

var numberList = pattern(`^\d+(?:(?:\s*(?:,|=|&|and)\s*|\s+)+\d+)*\.?$`)

// merge joins the groups that a reply's SAME lines name, and reports whether it
// could read them. Answers that surely differ stay apart, whatever it says.
func (t *tally) merge(reply string) bool {
	marks := sameMarker.find(reply)
	var sets [][]int
	for _, mark := range marks {
		if isNone(mark.value) {
			continue
		}
		if !numberList().MatchString(mark.value) {
			return false
		}
		var set []int
		for _, field := range strings.FieldsFunc(mark.value, func(r rune) bool { return r < '0' || r > '9' }) {
			n, _ := strconv.Atoi(field)
			if n < 1 || n > len(t.groups) {
				return false
			}
			set = append(set, n-1)
		}
		sets = append(sets, set)
	}

	home := slices.Clone(t.groups) // Where each numbered answer is now.
	for _, set := range sets {
		for _, n := range set[1:] {
			into, from := home[set[0]], home[n]
			if into == from || into.answer.differs(from.answer) {
				continue
			}
			t.join(into, from)
			for i := range home {
				if home[i] == from {
					home[i] = into
				}
			}
		}
	}
	return len(marks) > 0
}

func (t *tally) join(into, from *group) {
	into.votes, from.votes = append(into.votes, from.votes...), nil
	if into.answer.kind == prose {
		into.answer = from.answer
	}
	if t.draft == from {
		t.draft = into
	}
}

// byVotes returns the groups that have votes, the largest first. The draft wins a tie.
func (t *tally) byVotes() []*group {
	rank := func(g *group) int {
		if g == t.draft {
			return 2*len(g.votes) + 1
		}
		return 2 * len(g.votes)
	}
	groups := slices.DeleteFunc(slices.Clone(t.groups), func(g *group) bool { return len(g.votes) == 0 })
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(rank(b), rank(a)) })
	return groups
}
