package material

import (
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// maxHits bounds the lines that are remembered of a name that is everywhere.
const maxHits = 500

// A search is the look-up of one name.
type search struct {
	*Found
	// whole is the name as it was asked for, such as Cart.total, and word the part that a definition has.
	whole, word string
	hits        []hit
	total       int
}

// A hit is a line that holds a name.
type hit struct {
	repo.Match
	// grade is above 0 for a definition. exact is set if the line has the whole name.
	grade int
	exact bool
}

var (
	qualified = text.Pattern(`^[\w$]+(?:(?:\.|::|->|#)[\w$]+)*(?:\.|::|->|#)([A-Za-z_$][\w$]*)$`)
	keyword   = text.Pattern(`^(?:class|def|func|function|fn|type|interface|struct|const)\s+(\w+)$`)
)

func newSearch(f *Found) *search {
	whole := keyword().ReplaceAllString(strings.TrimSuffix(f.Need, "()"), "$1")
	s := &search{Found: f, whole: whole, word: whole}
	if _, ending := nameAndEnding(whole); !IsSource(whole) && !isOneOf(" cfg conf csv ini json jsonl lock log md toml txt xml yaml yml ", ending) { // A file that is not there.
		s.word = qualified().ReplaceAllString(whole, "$1")
	}
	return s
}

// byName answers the needs that are no path, with one search of the tree for all.
func (l *lookUp) byName(needs []*Found) error {
	var searches []*search
	var words []string
	for _, f := range needs {
		if s := newSearch(f); s.word != "" && len(s.word) <= 200 && !strings.ContainsAny(s.word, "\x00\n") {
			searches, words = append(searches, s), append(words, s.word)
		} else {
			f.Note = notFound
		}
	}
	if err := l.grep(words, func(m repo.Match) {
		for _, s := range searches {
			s.take(m)
		}
	}); err != nil {
		return err
	}
	var files []string
	for _, s := range searches {
		l.order(s)
		for _, h := range l.worthShowing(s) {
			files = append(files, h.Path)
		}
	}
	if err := l.read(files); err != nil {
		return err
	}
	for _, s := range searches {
		l.showName(s)
	}
	return nil
}

// grep searches the tree, and the files of the material that it lacks.
func (l *lookUp) grep(words []string, use func(repo.Match)) error {
	if words == nil {
		return nil
	}
	for _, d := range l.Documents {
		if _, inTree := l.entry(d.Path); !inTree && !slices.Contains(l.Deleted, d.Path) {
			l.texts[d.Path] = withNumbers(d)
			for i, line := range strings.Split(l.texts[d.Path], "\n") {
				use(repo.Match{Path: d.Path, Line: i + 1, Text: line})
			}
		}
	}
	if l.Snapshot == nil {
		return nil
	}
	last, allowed := "", false
	return l.Repo.Grep(l.ctx, l.Snapshot.Work, words, func(m repo.Match) {
		if m.Path = l.NameOf(m.Path); m.Path != last {
			last, allowed = m.Path, l.mayShow(m.Path) && refuseName(m.Path) == nil
		}
		if allowed {
			use(m)
		}
	})
}

func (s *search) take(m repo.Match) {
	at := wordIn(m.Text, s.word)
	if at < 0 {
		return
	}
	h := hit{Match: m, exact: strings.Contains(m.Text, s.whole)}
	if IsSource(m.Path) && len(m.Text) <= 400 {
		h.grade = gradeOf(m.Text[:at] + "§" + m.Text[at+len(s.word):])
	}
	if s.total++; len(s.hits) < maxHits || h.grade > 0 && len(s.hits) < 2*maxHits {
		h.Text = ""
		s.hits = append(s.hits, h)
	}
}

// wordIn returns where a line first holds a word whole, or -1.
func wordIn(line, word string) int {
	inWord := func(i int) bool {
		return i >= 0 && i < len(line) && (line[i] == '_' || '0' <= line[i] && line[i] <= '9' || 'a' <= line[i]|0x20 && line[i]|0x20 <= 'z')
	}
	isEdge := func(i int) bool { return !inWord(i-1) || !inWord(i) }
	for at := 0; ; at++ {
		next := strings.Index(line[at:], word)
		if next < 0 {
			return -1
		}
		at += next
		if end := at + len(word); isEdge(at) && isEdge(end) {
			return at
		}
	}
}
