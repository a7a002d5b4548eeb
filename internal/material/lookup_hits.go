package material

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// This file chooses which of the lines that hold a name are shown.

// The bounds of what one name shows.
const (
	maxDefinitions = 3
	maxUses        = 8
	usesPerFile    = 2
	useContext     = 3
	maxNameBytes   = 8000
)

// order puts definitions first, then uses, then imports. Within each, the product's own source near the work leads.
func (l *lookUp) order(s *search) {
	owner := strings.ToLower(strings.Trim(strings.TrimSuffix(s.whole, s.word), ".:->#"))
	weights := map[string][]int{}
	isDeclared := slices.ContainsFunc(s.hits, func(h hit) bool { return h.grade == declared })
	for i, h := range s.hits {
		if h.grade == local && isDeclared { // It only shares the name.
			s.hits[i].grade = 0
		}
		if weights[h.Path] == nil {
			weights[h.Path] = []int{
				count(refusePlace(h.Path) != nil), count(!IsSource(h.Path)), count(testPath().MatchString(h.Path)),
				count(!strings.Contains(strings.ToLower(h.Path), owner)), -l.nearness(h.Path),
			}
		}
	}
	slices.SortStableFunc(s.hits, func(a, b hit) int {
		return cmp.Or(b.grade-a.grade, count(b.exact)-count(a.exact), slices.Compare(weights[a.Path], weights[b.Path]))
	})
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

// worthShowing returns the first definitions, and the first uses of each file, that have not been shown.
func (l *lookUp) worthShowing(s *search) (hits []hit) {
	definitions, uses, inFile := 0, 0, map[string]int{}
	for _, h := range s.hits {
		switch {
		case h.grade > 0 && definitions < maxDefinitions && (definitions == 0 || h.grade == s.hits[0].grade):
			definitions, hits = definitions+1, append(hits, h)
		case l.shown.has(h.Path, h.Line), h.grade < 0 && (uses > 0 || definitions > 0):
		case uses >= maxUses/4 && (IsProse(h.Path) || testPath().MatchString(h.Path)): // They only fill in where callers are few.
		case uses < maxUses && inFile[h.Path] < usesPerFile:
			inFile[h.Path]++
			h.grade = 0
			uses, hits = uses+1, append(hits, h)
		}
	}
	return hits
}

func (l *lookUp) showName(s *search) {
	room := maxNameBytes
	for _, h := range l.worthShowing(s) {
		lines := strings.SplitAfter(l.texts[h.Path], "\n")
		if h.Line > len(lines) || l.texts[h.Path] == "" || h.grade == 0 && l.shown.has(h.Path, h.Line) {
			continue
		}
		first, last := max(h.Line-useContext, 1), min(h.Line+useContext, len(lines))
		if h.grade > 0 {
			first, last = definitionAt(lines, h.Line)
		}
		for first < h.Line && l.shown.has(h.Path, first) {
			first++
		}
		d := text.Document{Path: h.Path, First: first, Text: strings.Join(lines[first-1:last], "")}
		if len(d.Text) <= room && !l.shown.hasAll(d) {
			s.Documents, room = append(s.Documents, d), room-len(d.Text)
			l.shown.add(d)
		}
	}
	s.Note = l.leftOut(s)
}

// leftOut says where else a name stands.
func (l *lookUp) leftOut(s *search) string {
	var places []string
	withheld, defined := 0, false
	for _, h := range s.hits {
		switch defined = defined || h.grade > 0; {
		case l.refused[h.Path] != nil:
			withheld++
		case !l.shown.has(h.Path, h.Line):
			places = append(places, fmt.Sprintf("%s:%d", h.Path, h.Line))
		}
	}
	if withheld == s.total {
		return notFound
	}
	note := "You have now seen each line that holds it."
	if left := len(places) + s.total - len(s.hits); left > 0 {
		note = fmt.Sprintf("Left out: %s with it, such as %s.", text.Plural(left, "more line"), strings.Join(places[:min(len(places), 8)], ", "))
	}
	if !defined {
		note = "No definition of it was recognised. " + note
	}
	return note
}
