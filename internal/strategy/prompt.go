package strategy

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

// DefaultSystem is the role taken when neither caller nor operator gives one.
const DefaultSystem = "You are a careful thinker. Be accurate, specific and candid."

//go:embed *.md
var files embed.FS

var functions = template.FuncMap{
	"replyWith":    reply.Instruction,
	"final":        func() *reply.Marker { return reply.Final },
	"verdict":      func() *reply.Marker { return reply.Verdict },
	"nextQuestion": func() *reply.Marker { return reply.NextQuestion },
	"same":         func() *reply.Marker { return reply.Same },
	"stands":       func() *reply.Marker { return reply.Stands },
	"need":         reply.Need.Line,
	"findings":     reply.Findings.Instruction,
	"claims":       reply.Claims.Instruction,
	"checks":       func() string { return reply.ChecksInstruction },
	"revision":     func() string { return reply.RevisionInstruction },
	"short":        text.OneLine,
}

var parsed sync.Map // of *template.Template, by strategy. Start-up parses none.

func templatesOf(strategy string) *template.Template {
	t, ok := parsed.Load(strategy)
	if !ok {
		t = template.Must(template.New("").Funcs(functions).ParseFS(files, "common.md", strategy+".md"))
		parsed.Store(strategy, t)
	}
	return t.(*template.Template)
}

// with holds what one prompt shows besides the input.
type with map[string]any

// prompt fills in one of the strategy's templates, for a reply that needs so many tokens.
func (r *run) prompt(name string, need int, values with) model.Prompt {
	p := &page{run: r, With: values}
	if err := templatesOf(r.name).ExecuteTemplate(&p.ours, name, p); err != nil {
		panic(err) // The golden transcripts run every template.
	}
	if end := strings.TrimRight(p.flush(), "\n"); end != "" {
		p.text = append(p.text, end)
	}
	return model.Prompt{Shared: p.text[:p.shared], Own: p.text[p.shared:], Need: need}
}

// roomFor returns the tokens for a reply that reasons a little and then writes text anew.
// Code takes up to twice the estimate for prose.
func roomFor(text string) int { return 2000 + 2*model.EstimateTokens(text) }

// A page is what a template sees. Its methods put the user's text into the prompt
// as pieces of their own, past the template, so that it is neither copied nor changed.
type page struct {
	*run
	With with

	ours   strings.Builder
	text   model.Text
	shared int
}

var blankLines = text.Pattern(`\n{3,}`)

// flush returns what the template has written, less the gaps that absent parts leave.
func (p *page) flush() string {
	ours := blankLines().ReplaceAllString(p.ours.String(), "\n\n")
	p.ours.Reset()
	if len(p.text) == 0 {
		return strings.TrimLeft(ours, "\n")
	}
	return ours
}

// Verbatim shows text as it is.
func (p *page) Verbatim(text string) string {
	p.text = append(p.text, p.flush(), text)
	return ""
}

// Tag shows text, if there is any, in a tag that it cannot close. Attributes come as name, value.
func (p *page) Tag(name, text string, attributes ...string) string {
	if text == "" {
		return ""
	}
	tag := p.tag(name, text)
	fmt.Fprintf(&p.ours, "\n\n<%s", tag)
	for pair := range slices.Chunk(attributes, 2) {
		if pair[1] != "" {
			fmt.Fprintf(&p.ours, " %s=%q", pair[0], pair[1])
		}
	}
	p.ours.WriteString(">\n")
	p.Verbatim(text)
	return "\n</" + tag + ">\n\n"
}

// Document shows a file or its diff, under its name.
func (p *page) Document(d text.Document) string {
	return p.Tag(d.Tag(), d.Text, "path", d.Path, "lines", d.Lines())
}

// Numbered shows a list. An item of several lines gets a tag, so that it cannot pass for two.
func (p *page) Numbered(name, itemName string, items []string) string {
	var lines []string
	for i, item := range items {
		if strings.ContainsAny(item, "\r\n") {
			item = fmt.Sprintf("<%s>\n%s\n</%[1]s>", p.tag(itemName, item), item)
		}
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, item))
	}
	return p.Tag(name, strings.Join(lines, "\n"))
}

// EndOfShared says that other calls start with the same text, up to here.
func (p *page) EndOfShared() string {
	if ours := strings.TrimRight(p.flush(), "\n"); ours != "" {
		p.text = append(p.text, ours)
	}
	p.shared = len(p.text)
	return ""
}

// tag adds a suffix from the text's digest, so that a replay repeats it and the text does not hold it.
func (r *run) tag(name, text string) string {
	if r.suffixes[text] == "" {
		digest, length := model.Text{text}.Digest(), 6
		for length < len(digest) && strings.Contains(text, digest[:length]) {
			length++
		}
		r.suffixes[text] = digest[:length]
	}
	return name + "-" + r.suffixes[text]
}
