// Package reply holds the formats in which models reply. One declaration gives
// both a format's instruction and its reader, so the two cannot drift. Reading
// takes linear time. It is pure.
package reply

import (
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A Marker is the label of the line in which a model states its result.
type Marker struct {
	label string
	// spellings is a pattern for the label as models write it, in any case.
	spellings string
	// asks stands for the value in the instruction.
	asks string
	// block is set if the value may run over several lines.
	block bool
	// spent reports whether a value says no more than what is read from it.
	spent func(value string) bool
}

var markers = []*Marker{Final, Verdict, NextQuestion, Same, Stands, Need}

// Instruction asks for a reply that ends in the markers' lines. It has a label
// for the reasoning too, since small models keep to a format only if it covers the whole reply.
func Instruction(formats ...*Marker) string {
	text := "Use exactly this format:\nREASONING: <your reasoning>"
	for _, m := range formats {
		text += "\n" + m.Line()
	}
	return text
}

// Line shows the marker's line.
func (m *Marker) Line() string { return m.label + ": " + m.asks }

// read returns the value of the model's own last use of the marker.
func (m *Marker) read(marks []mark, shown *Material) (string, bool) {
	own := shown.own(m, marks)
	if len(own) == 0 {
		return "", false
	}
	if value := own[len(own)-1].value; value != "" && !m.isPlaceholder(value) {
		return value, true
	}
	return "", false
}

// isPlaceholder spots our own instruction, copied instead of filled in.
func (m *Marker) isPlaceholder(value string) bool {
	words := strings.Fields(m.asks)
	return strings.HasPrefix(value, strings.Join(words[:min(2, len(words))], " ")) && strings.Contains(value, ">")
}

var reasoningLabel = text.Pattern(`(?i)^\s*(?:#+ )?\**reasoning(?:\**:\**\s*|\**\n\s*)`)

// Prose returns a reply as a person should read it: without the lines of the given markers.
func Prose(reply string, shown *Material, formats ...*Marker) string {
	var cuts []mark
	for _, m := range formats {
		cuts = append(cuts, shown.own(m, scan(reply, m))...)
	}
	slices.SortFunc(cuts, func(a, b mark) int { return a.start - b.start })
	var prose strings.Builder
	end := 0
	for _, cut := range cuts {
		prose.WriteString(reply[end:max(end, cut.start)])
		if m := cut.marker; m.spent != nil && !m.spent(cut.value) && !m.isPlaceholder(cut.value) {
			prose.WriteString(cut.value + "\n")
		}
		end = max(end, cut.end)
	}
	prose.WriteString(reply[end:])
	text := prose.String()
	if len(cuts) > 0 {
		text = emptyFence().ReplaceAllString(text, "")
	}
	return Trim(text[len(reasoningLabel().FindString(text)):])
}

// emptyFence is what is left of a last fence that held only marker lines.
var emptyFence = text.Pattern("(?m)^```\\w*\\s*\n```\\s*\\z")

// Trim drops the space around a text, but not the indentation of its first line.
func Trim(s string) string { return strings.TrimRight(text.TrimBlankLines(s), " \t\r\n") }

// fold evens out case and white space.
func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
