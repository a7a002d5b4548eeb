package strategy

import (
	"cmp"
	_ "embed"
	"strconv"
	"strings"
)

//go:embed common.md
var common texts

// DefaultSystem is the role taken when neither caller nor operator gives one.
var DefaultSystem = common.get("system")

// texts is a Markdown file of prose for a model, in sections headed "# name".
type texts string

func (t texts) get(name string) string {
	_, section, found := strings.Cut("\n"+string(t), "\n# "+name+"\n")
	if !found {
		panic("no text named " + name)
	}
	section, _, _ = strings.Cut(section, "\n# ")
	return strings.TrimSpace(section)
}

func (t texts) has(name string) bool { return strings.Contains(string(t), "\n# "+name+"\n") }

// counted returns a section with n in the place of {n}.
func (t texts) counted(name string, n int) string {
	return strings.ReplaceAll(t.get(name), "{n}", strconv.Itoa(n))
}

// instruct returns the caller's instructions, or else ours.
func (in Input) instruct(ours string) string { return cmp.Or(in.Instructions, ours) }

// blind is all that a blind call is shown.
func (in Input) blind() string {
	return paragraphs(tagged("context", in.Context), tagged("question", in.Question))
}

// sighted adds the thread and a draft.
func (in Input) sighted(draft string) string {
	return paragraphs(tagged("earlier_reflections", in.Thread), in.blind(), tagged("draft", draft))
}

func tagged(tag, text string) string {
	if text == "" {
		return ""
	}
	return "<" + tag + ">\n" + text + "\n</" + tag + ">"
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}
