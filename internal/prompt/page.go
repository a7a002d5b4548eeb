// Package prompt turns templates into prompts that hold the user's text unaltered, and says how a strategy asks them.
package prompt

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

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
	"script":       func() string { return reply.ScriptInstruction },
	"cannotTell":   func() string { return reply.CannotTell },
	"short":        text.OneLine,
	"join":         strings.Join,
}

// Templates are parsed on their first use, to spare start-up.
type Templates func() *template.Template

// Parse returns the templates in some files.
func Parse(files fs.FS, patterns ...string) Templates {
	return sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(functions).ParseFS(files, patterns...))
	})
}

// A Writer fills in the prompts of one reflection. It is not safe for concurrent use.
type Writer struct {
	templates Templates
	// suffixes spares each prompt the digest of the same material.
	suffixes map[string]string
}

// NewWriter returns a writer of some templates.
func NewWriter(templates Templates) *Writer { return &Writer{templates, map[string]string{}} }

// With holds what one prompt shows besides the reflection's input.
type With map[string]any

// Write fills in a template, for a reply that needs so many tokens. The template sees what view makes of the page.
func (w *Writer) Write(name string, need int, view func(*Page) any) model.Prompt {
	p := &Page{writer: w}
	if err := w.templates().ExecuteTemplate(&p.ours, name, view(p)); err != nil {
		panic(err) // The golden transcripts run every template.
	}
	if end := strings.TrimRight(p.flush(), "\n"); end != "" {
		p.text = append(p.text, end)
	}
	return model.Prompt{Shared: p.text[:p.shared], Own: p.text[p.shared:], Need: need}
}

// TagFor adds a suffix from the text's digest to a name, so that a replay repeats it and the text does not hold it.
func (w *Writer) TagFor(name, content string) string {
	if w.suffixes[content] == "" {
		digest, length := model.Text{content}.Digest(), 6
		for length < len(digest) && strings.Contains(content, digest[:length]) {
			length++
		}
		w.suffixes[content] = digest[:length]
	}
	return name + "-" + w.suffixes[content]
}

// RoomFor returns the tokens for a reply that reasons a little and then writes a text anew.
// Code takes up to twice the estimate for prose.
func RoomFor(content string) int { return 2000 + 2*model.EstimateTokens(content) }

// A Page is a prompt being written. Its methods put the user's text in as pieces
// of their own, past the template, so that it is neither copied nor changed.
type Page struct {
	writer *Writer
	ours   strings.Builder
	text   model.Text
	shared int
}

var blankLines = text.Pattern(`\n{3,}`)

// flush returns what the template has written, less the gaps that absent parts leave.
func (p *Page) flush() string {
	ours := blankLines().ReplaceAllString(p.ours.String(), "\n\n")
	p.ours.Reset()
	if len(p.text) == 0 {
		return strings.TrimLeft(ours, "\n")
	}
	return ours
}

// Verbatim shows text as it is.
func (p *Page) Verbatim(text string) string {
	p.text = append(p.text, p.flush(), text)
	return ""
}

// Tag shows text, if there is any, in a tag that it cannot close. Attributes come as name, value.
func (p *Page) Tag(name, text string, attributes ...string) string {
	if text == "" {
		return ""
	}
	tag := p.writer.TagFor(name, text)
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
func (p *Page) Document(d text.Document) string {
	return p.Tag(d.Tag(), d.Text, "path", d.Path, "lines", d.Lines())
}

// Numbered shows a list. An item of several lines gets a tag, so that it cannot pass for two.
func (p *Page) Numbered(name, itemName string, items []string) string {
	var lines []string
	for i, item := range items {
		if strings.ContainsAny(item, "\r\n") {
			item = fmt.Sprintf("<%s>\n%s\n</%[1]s>", p.writer.TagFor(itemName, item), item)
		}
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, item))
	}
	return p.Tag(name, strings.Join(lines, "\n"))
}

// EndOfShared says that other calls start with the same text, up to here.
func (p *Page) EndOfShared() string {
	if ours := strings.TrimRight(p.flush(), "\n"); ours != "" {
		p.text = append(p.text, ours)
	}
	p.shared = len(p.text)
	return ""
}
