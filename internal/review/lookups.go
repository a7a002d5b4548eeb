package review

import (
	"path"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/text"
)

// lookUps are those that one call has been answered so far, in the rounds that it has used.
type lookUps struct {
	found  []material.Found
	rounds int
}

// more answers the needs of a reply, and reports whether it had any that are new.
func (l *lookUps) more(project Project, needs []string, shown []text.Document) bool {
	needs = slices.DeleteFunc(needs, func(need string) bool {
		return slices.ContainsFunc(l.found, func(f material.Found) bool { return f.Need == need })
	})
	if len(needs) == 0 {
		return false
	}
	l.found, l.rounds = append(l.found, project.LookUp(needs, slices.Concat(shown, l.documents()))...), l.rounds+1
	return true
}

func (l *lookUps) documents() (all []text.Document) {
	for _, f := range l.found {
		all = append(all, f.Documents...)
	}
	return all
}

// about returns the documents that a finding lies in or speaks of, by their path or by the name that found them.
func (l *lookUps) about(f finding.Finding) (some []text.Document) {
	words := f.Title + "\n" + f.Detail + "\n" + f.Quote
	for _, found := range l.found {
		name := strings.TrimSuffix(found.Need, "()")
		for i, d := range found.Documents {
			definition := i == 0 && strings.Contains(words, name[strings.LastIndexAny(name, ".:")+1:]) && !strings.Contains(name, path.Base(d.Path))
			if d.Path == f.File || definition || strings.Contains(words, path.Base(d.Path)) {
				some = append(some, d)
			}
		}
	}
	return some
}

// maxNoteBytes bounds the notes that go with a finding.
const maxNoteBytes = 6000

// notesAbout returns what was said in place of code, of the needs that a finding speaks of. That something is missing may be all its evidence.
func (l *lookUps) notesAbout(f finding.Finding) (notes []string) {
	room := maxNoteBytes
	for _, found := range l.found {
		if found.Documents == nil && len(found.Note) <= room && strings.Contains(f.Title+"\n"+f.Detail, path.Base(found.Need)) {
			notes, room = append(notes, found.Need+": "+found.Note), room-len(found.Note)
		}
	}
	return notes
}
