package strategy

import (
	"regexp"
	"slices"
	"strings"
)

// A marker is the label of the line in which a model states its result.
type marker struct {
	// word is in every form of the marker. Looking for it first keeps long texts cheap.
	word string
	// The patterns' one group is the rest of the line.
	opensLine, inLine func() *regexp.Regexp
	// label finds the marker wherever it stands, as two groups: itself and what ends it.
	label func() *regexp.Regexp
}

var (
	verdictMarker = newMarker("verdict", `(?:final[ _])?verdict`)
	finalMarker   = newMarker("final", `final(?:[ _]answer)?`)
	nextMarker    = newMarker("next", `next[ _]question`)
	sameMarker    = newMarker("same", `same`)
)

func newMarker(word, label string) marker {
	const (
		colon      = `[*_\x60]*[ \t]*[:：]`
		decoration = `(?:[\s*_#\x60-]|\d+[.)])*`
		unquoted   = `[^"'“‘\x60\w-]`
	)
	return marker{
		word:      word,
		opensLine: pattern(`(?i)^` + decoration + label + `(?:` + colon + `|[\s*_]*$)(.*)`),
		// In mid-line it takes capitals, the start of a sentence, or "the verdict is".
		inLine: pattern(`(?:` + unquoted + strings.ToUpper(label) + colon + `|[.!?>]\s+[*_]*(?i:` + label + `)` + colon +
			`|(?i:\b(?:the|my) ` + label + ` is\b:?))(.*)`),
		label: pattern(`(?i)((?:\b|_)` + label + `)(` + colon + `| is\b)`),
	}
}

// A mark is one use of a marker in a text.
type mark struct {
	value string
	// before is the text up to the marker.
	before string
	// last reports that nothing but a closing fence follows.
	last bool
}

// find returns the uses of the marker's plainest form that text has.
func (m marker) find(text string) []mark {
	if !strings.Contains(strings.ToLower(text), m.word) {
		return nil
	}
	for _, form := range []func() *regexp.Regexp{m.opensLine, m.inLine} {
		if marks := m.findForm(form(), text); marks != nil {
			return marks
		}
	}
	return nil
}

func (m marker) findForm(form *regexp.Regexp, text string) (marks []mark) {
	offset := 0
	for line := range strings.Lines(text) {
		start := offset
		offset += len(line)
		if !strings.Contains(strings.ToLower(line), m.word) {
			continue
		}
		at := form.FindStringSubmatchIndex(strings.TrimRight(line, "\r\n"))
		if at == nil {
			continue
		}
		value, rest := undecorate(line[at[2]:at[3]]), text[offset:]
		if value == "" {
			value, rest = firstLine(rest)
		}
		following, _ := firstLine(rest)
		if at[0] > 0 && strings.IndexByte(".!?", line[at[0]]) >= 0 {
			at[0]++ // That ends the sentence before.
		}
		marks = append(marks, mark{withoutStrayTag(value), text[:start+at[0]], following == ""})
	}
	return marks
}

var strayTag = pattern(`^([^<]+)</[\w-]+>$`)

// withoutStrayTag drops the closing tag with which some models end a reply, as in
// "35</response>". A value that holds any other tag may be markup, and stays whole.
func withoutStrayTag(value string) string {
	if m := strayTag().FindStringSubmatch(value); m != nil {
		return undecorate(m[1])
	}
	return value
}

// firstLine returns the first line that says something, and what follows it.
func firstLine(text string) (line, rest string) {
	for rest = text; rest != ""; {
		line, rest, _ = strings.Cut(rest, "\n")
		if !strings.HasPrefix(strings.TrimSpace(line), "```") {
			if line = undecorate(line); line != "" && line != `\[` && line != `\]` && line != "$$" {
				return line, rest
			}
		}
	}
	return "", ""
}

// read returns the model's own last use of the marker. A value that is also in
// what the model was shown may be a quotation, so it counts only as the reply's
// sole and closing word.
func (m marker) read(reply, shown string) (mark, bool) {
	marks := m.find(reply)
	if len(marks) == 0 {
		return mark{}, false
	}
	planted := map[string]bool{}
	for _, p := range m.find(shown) {
		planted[fold(p.value)] = true
	}
	for _, own := range slices.Backward(marks) {
		if !planted[fold(own.value)] {
			return own, own.value != "" && !isPlaceholder(own.value)
		}
	}
	closing := marks[len(marks)-1]
	return closing, closing.last && closing.value != ""
}

// isPlaceholder spots our own format, copied instead of filled in.
func isPlaceholder(value string) bool { return strings.HasPrefix(value, "<the ") || value == "..." }

// defuse labels the marker lines in what a model is shown as quoted, so that a
// model which repeats them does not seem to state them.
func defuse(shown string, markers ...marker) string {
	for _, m := range markers {
		if !strings.Contains(strings.ToLower(shown), m.word) {
			continue
		}
		var out strings.Builder
		for line := range strings.Lines(shown) {
			out.WriteString(m.defuseLine(line))
		}
		shown = out.String()
	}
	return shown
}

func (m marker) defuseLine(line string) string {
	if !strings.Contains(strings.ToLower(line), m.word) {
		return line
	}
	return m.label().ReplaceAllString(line, "$1 (quoted)$2")
}
