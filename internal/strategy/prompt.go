package strategy

import (
	"embed"
	"sync"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/prompt"
)

// DefaultSystem is the role taken when neither caller nor operator gives one.
const DefaultSystem = "You are a careful thinker. Be accurate, specific and candid."

//go:embed *.md
var files embed.FS

// templates has each strategy's, by its name.
var templates sync.Map

func writerOf(strategy string) *prompt.Writer {
	parsed, _ := templates.LoadOrStore(strategy, prompt.Parse(files, "common.md", strategy+".md"))
	return prompt.NewWriter(parsed.(prompt.Templates))
}

// A page is what a template sees.
type page struct {
	*run
	*prompt.Page
	With prompt.With
}

// prompt fills in one of the strategy's templates, for a reply that needs so many tokens.
func (r *run) prompt(name string, need int, with prompt.With) model.Prompt {
	return r.writer.Write(name, need, func(p *prompt.Page) any { return page{r, p, with} })
}
