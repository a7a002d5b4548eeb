package reply

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/toby/mirror-mcp/internal/text"
)

// A mark is one use of a marker in a text.
type mark struct {
	marker *Marker
	value  string
	// start and end bound the label and the value.
	start, end int
	// before is the nearest text ahead of the label.
	before string
	// codeLike is set for a label that could be an identifier, as in "verdict: str".
	codeLike bool
	// closing is set if only other marks follow.
	closing bool
}

// A form is a way to write a marker. Its pattern's groups are the label and what follows the colon.
type form func() *regexp.Regexp

const colon = "[*_`]*[ \t]*[:：]"

var (
	opensLine = newForm(func(labels string) string {
		return `^(?:[\s*_#\x60-]|\d+[.)])*((?i:` + labels + `))(?:` + colon + `|[\s*_]*$)(.*)`
	})
	// In mid-line it takes capitals, the start of a sentence, or "the verdict is".
	inLine = newForm(func(labels string) string {
		return `(?:[^"'“‘\x60\w-](` + strings.ToUpper(labels) + `)` + colon + `|[.!?>]\s+[*_]*((?i:` + labels + `))` + colon +
			`|(?i:\b(?:the|my) (` + labels + `) is\b:?))(.*)`
	})
)

func newForm(pattern func(labels string) string) form {
	return sync.OnceValue(func() *regexp.Regexp {
		var labels []string
		for _, m := range markers {
			labels = append(labels, m.spellings)
		}
		return regexp.MustCompile(pattern(strings.Join(labels, "|")))
	})
}

// scan returns the marks of one marker, in the plainest form that text has.
func scan(text string, m *Marker) []mark {
	if !m.isIn(text) {
		return nil
	}
	other := func(k mark) bool { return k.marker != m }
	marks := slices.DeleteFunc((&scanner{text: text, forms: []form{opensLine}}).all(), other)
	if plain := slices.DeleteFunc(slices.Clone(marks), func(k mark) bool { return k.codeLike }); len(plain) > 0 {
		return plain
	}
	if len(marks) > 0 || m == Need { // In a sentence, "the need is" asks for nothing.
		return marks
	}
	return slices.DeleteFunc((&scanner{text: text, forms: []form{opensLine, inLine}}).all(), other)
}

// isIn reports whether text has the label's first word. It spares long texts the patterns.
func (m *Marker) isIn(text string) bool {
	word, _, _ := strings.Cut(m.label, " ")
	for i := 0; i+len(word) <= len(text); i++ {
		if text[i]&^0x20 == word[0] && strings.EqualFold(text[i:i+len(word)], word) {
			return true
		}
	}
	return false
}

// A scanner goes through a text once, a line at a time.
type scanner struct {
	text  string
	forms []form
	at    int
	fence text.Fence
}

func (s *scanner) peek() string {
	line, _, _ := strings.Cut(s.text[s.at:], "\n")
	return line
}

func (s *scanner) skip(line string) { s.at = min(s.at+len(line)+1, len(s.text)) }

func (s *scanner) all() (marks []mark) {
	before, open := "", 0 // Prose follows each mark before marks[open].
	for s.at < len(s.text) {
		start, line := s.at, s.peek()
		s.skip(line)
		h, ok := s.head(line)
		if !ok {
			if !s.fence.Next(line) && strings.TrimSpace(line) != "" {
				before, open = line, len(marks)
			}
			continue
		}
		k := mark{marker: h.marker, start: start + h.start, before: before, codeLike: h.lower && (h.indented || s.fence != "")}
		if h.start > 0 {
			k.before, open = line[:h.start], len(marks)
		}
		k.value, k.end = s.value(h), s.at
		marks = append(marks, k)
	}
	for i := range marks[open:] {
		marks[open+i].closing = true
	}
	return marks
}

// A head is the line that a mark starts on.
type head struct {
	marker *Marker
	// start is where the mark starts in the line, and rest is what follows its label.
	start int
	rest  string
	// exact is set for the label just as we ask for it.
	exact, lower, indented bool
}

func (s *scanner) head(line string) (head, bool) {
	if !slices.ContainsFunc(markers, func(m *Marker) bool { return m.isIn(line) }) {
		return head{}, false
	}
	for i, f := range s.forms {
		at := f().FindStringSubmatchIndex(line)
		if at == nil {
			continue
		}
		group := 2 + slices.IndexFunc(at[2:], func(offset int) bool { return offset >= 0 })
		lead, label, value := line[:at[group]], line[at[group]:at[group+1]], at[len(at)-2]
		h := head{rest: undecorate(lead, line[at[group+1]:value], line[value:])}
		for _, m := range markers {
			if m.isIn(label) { // The later wins, as in "final verdict".
				h.marker = m
			}
		}
		h.exact, h.lower, h.indented = label == h.marker.label, label == strings.ToLower(label), line[0] == ' ' || line[0] == '\t'
		if i > 0 {
			h.start = at[0] + len(line[at[0]:]) - len(strings.TrimLeft(line[at[0]:], ".!?>"))
		}
		return h, true
	}
	return head{}, false
}

// undecorate takes from the rest of a line the end of the bold or code that its
// label is in. Any other star or backtick is the value's.
func undecorate(lead, colon, rest string) string {
	const marks = "*_`"
	open := lead[len(strings.TrimRight(lead, marks)):]
	if open == "" && strings.Count(lead, "**")%2 == 1 {
		open = "**"
	}
	if open == "" || strings.ContainsAny(colon, marks) {
		return rest
	}
	if after, closed := strings.CutPrefix(rest, open); closed {
		return after
	}
	if end := strings.LastIndex(rest, open); end >= 0 {
		return rest[:end] + rest[end+len(open):]
	}
	return rest
}

// value reads a mark's value, from the rest of its line or else from the next line that has any.
func (s *scanner) value(h head) string {
	first := h.rest
	if strings.HasPrefix(first, "   ") { // A space is the separator, and two are a slip.
		first = first[1:]
	} else {
		first = strings.TrimLeft(strings.TrimPrefix(first, "\t"), " ")
	}
	for strings.TrimSpace(first) == "" || !h.marker.block && s.fence.Next(first) {
		first = s.peek()
		if s.at == len(s.text) || s.ends(first, h) {
			return ""
		}
		s.skip(first)
	}
	if !h.marker.block {
		return unwrap(strings.TrimSpace(first))
	}
	return s.block(first, h)
}

// block reads to the end of the code fence, if the value opens one, else to a blank line or a marker.
func (s *scanner) block(first string, h head) string {
	var fence text.Fence
	fenced, start := fence.Next(first), s.at
	if _, marked := s.head(s.peek()); fenced && marked && !h.exact { // A heading over the real marker.
		s.fence = fence
		return ""
	}
	for s.at < len(s.text) {
		line := s.peek()
		if fence == "" && (strings.TrimSpace(line) == "" || s.ends(line, h)) {
			break
		}
		end := s.at
		s.skip(line)
		if fence.Next(line) && fenced {
			return strings.TrimSuffix(strings.TrimSuffix(s.text[start:end], "\n"), first[len(strings.TrimSuffix(first, "\r")):])
		}
	}
	if fenced {
		return Trim(s.text[start:s.at])
	}
	return unwrap(Trim(first + "\n" + s.text[start:s.at]))
}

// ends reports whether a line is past the value that h opened.
func (s *scanner) ends(line string, h head) bool {
	if outer := s.fence; outer != "" && outer.Next(line) {
		return true
	}
	next, marked := s.head(line)
	// Under a proper label, "final: true" is a line of the value.
	return marked && (next.exact || h.lower || !next.lower && !next.indented)
}

var strayTag = text.Pattern(`^([^<]*[^<\s])\s*</[\w-]+>$`)

// unwrap drops paired bold and code marks, and the closing tag with which some models
// end a reply, as in "35</response>". A value with any other tag may be markup, and stays whole.
func unwrap(value string) string {
	if strings.HasSuffix(value, ">") {
		value = strayTag().ReplaceAllString(value, "$1")
	}
	for range 2 {
		if inside, ok := text.Unquote(strings.TrimSuffix(value, ".")); ok {
			value = inside
		}
	}
	return value
}
