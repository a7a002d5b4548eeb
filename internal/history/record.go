package history

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/toby/mirror-mcp/internal/finding"
)

// A record is one finding on one branch, and one line of the file. Its columns are all that a
// review needs to tell whether the finding bears on it, so the JSON of the others is never parsed.
// It is never changed, only replaced.
type record struct {
	id, state, branch string
	// worktree is the one that last reviewed the branch.
	worktree string
	json     string
	// places has where the finding lies, and then what was looked up for it.
	places []Place
	// line is the whole, if it was read from the file.
	line string
}

// A Place is a line of a file.
type Place struct {
	File string
	Line int
	// Stamp stands for the file's content when the finding was last checked.
	Stamp string
}

// A body is the JSON of a record.
type body struct {
	Title        string                `json:"title"`
	Detail       string                `json:"detail"`
	Severity     string                `json:"severity"`
	Quote        string                `json:"quote"`
	Reviewers    int                   `json:"reviewers"`
	Status       string                `json:"status"`
	Reproduction *finding.Reproduction `json:"reproduction,omitempty"`
	Reason       string                `json:"reason,omitempty"`
	// FirstTitle and FirstDetail are set once it has been raised in other words.
	FirstTitle  string `json:"first_title,omitempty"`
	FirstDetail string `json:"first_detail,omitempty"`
	// Tree is the work in which it was last placed, and Commit the one under that. Renames are found from them.
	Tree   string `json:"tree,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Edited is set if no check has confirmed it since its file changed. Gone is set if its quote was gone when it was closed.
	Edited bool `json:"edited,omitempty"`
	Gone   bool `json:"gone,omitempty"`
}

func bodyOf(f finding.Finding) body {
	b := body{Title: f.Title, Detail: f.Detail, Severity: f.Severity, Quote: f.Quote, Reviewers: f.Reviewers, Status: f.Status, Reproduction: f.Reproduction}
	if f.Title != f.FirstTitle || f.Detail != f.FirstDetail {
		b.FirstTitle, b.FirstDetail = f.FirstTitle, f.FirstDetail
	}
	return b
}

func (r *record) file() string { return r.places[0].File }

func (r *record) body() (b body) {
	// The file's checksum says that it is as we wrote it. With the standard parser, a long list takes twice as long.
	_, _ = json.Parse([]byte(r.json), &b, json.ZeroCopy)
	return b
}

// with returns the record in a state, and with a body.
func (r record) with(state string, b body) *record {
	data, _ := json.Marshal(b) // It holds only what JSON can.
	r.state, r.json, r.line = state, string(data), ""
	return &r
}

// at returns the record with other places.
func (r record) at(places ...Place) *record {
	r.places, r.line = places, ""
	return &r
}

func (b body) firstWording() (title, detail string) {
	if b.FirstTitle != "" {
		return b.FirstTitle, b.FirstDetail
	}
	return b.Title, b.Detail
}

func (r *record) String() string {
	if r.line != "" {
		return r.line
	}
	columns := []string{r.id, r.state, escape(r.branch), escape(r.worktree), r.json}
	for _, p := range r.places {
		columns = append(columns, escape(p.File), strconv.Itoa(p.Line), p.Stamp)
	}
	return strings.Join(columns, "\t") + "\n"
}

func parseRecord(line string) (r *record, ok bool) {
	rest := strings.TrimSuffix(line, "\n")
	next := func() (column string) {
		column, rest, _ = strings.Cut(rest, "\t")
		return column
	}
	r = &record{id: next(), state: next(), branch: unescape(next()), worktree: unescape(next()), json: next(), line: line}
	r.places = make([]Place, 0, (strings.Count(rest, "\t")+1)/3)
	for rest != "" {
		file := unescape(next())
		number, _ := strconv.Atoi(next())
		r.places = append(r.places, Place{file, number, next()})
	}
	return r, len(r.places) > 0
}

// escape writes a name as the inside of a Go string, so that it holds no tab or line break.
func escape(name string) string {
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

func unescape(column string) string {
	if !strings.Contains(column, `\`) {
		return column
	}
	name, _ := strconv.Unquote(`"` + column + `"`)
	return cmp.Or(name, column)
}
