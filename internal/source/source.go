// Package source decides which model takes each call. The chain of --model, the
// panel and the record of replies are each a [model.Source] made of others; the
// packages below reach the APIs and the programs.
package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/source/api"
	"github.com/toby/mirror-mcp/internal/source/program"
)

// The kinds of source that are no API or program.
const (
	Host   = "host"
	Self   = "self"
	Guided = "guided"
)

// Options are the operator's settings for every source.
type Options struct {
	Environ proc.Environ
	// Panel, if set, lists the sources that take turns at the blind calls.
	Panel string
	// BaseURL, if set, replaces an API's address.
	BaseURL string
	// Command is the command line of the command source.
	Command string
	// Timeout bounds one call with its retries, but not its wait for a turn. Zero is the default.
	Timeout time.Duration
	// Concurrency bounds the calls at once to one API or program.
	Concurrency int
	// ReasoningTokens is added to a budget for a model's thinking.
	ReasoningTokens int
}

// An Entry is one source, as the operator named it.
type Entry struct {
	// Text is Kind, then perhaps a slash and Name.
	Text, Kind, Name string
	// model is nil for [Host], [Self] and [Guided].
	model model.Model
	// agents are the programs that [Self] may turn out to be.
	agents map[string]model.Model
}

// HasModel reports whether the entry has a model whoever is calling.
func (e Entry) HasModel() bool { return e.model != nil }

// Sources are those that the operator named. They are safe for concurrent use.
type Sources struct {
	// Chain is tried in order.
	Chain []Entry
	// Panel takes turns at the blind calls.
	Panel []Entry
	// Record, if set, takes the place of each reflection's transcript.
	Record Record

	reasoningTokens int
}

// A Caller is what the other end of one reflection can offer.
type Caller struct {
	// Agent is the program that is calling, if it is on this machine.
	Agent program.Host
	// Host is the caller's own model, if it offers one.
	Host model.Source
}

// Forms lists the entries that [Parse] takes.
func Forms() string {
	forms := []string{"host", "host/HINT", "self"}
	for _, kind := range api.Kinds() {
		forms = append(forms, kind+"/MODEL")
	}
	for _, name := range program.Agents() {
		forms = append(forms, "cli/"+name+"[/MODEL]")
	}
	return strings.Join(append(forms, "command", "guided"), ", ")
}

// Available lists the entries that this machine has a program, a key or an address for.
func Available(environ proc.Environ) (entries []string) {
	for _, name := range program.Agents() {
		if program.Find(name, environ) != "" {
			entries = append(entries, "cli/"+name)
		}
	}
	for _, kind := range api.Kinds() {
		if api.Configured(kind, environ) || kind == "ollama" && program.Find(kind, environ) != "" {
			entries = append(entries, kind+"/MODEL")
		}
	}
	return entries
}

// Parse reads the value of --model, and of --panel. It opens no connection and
// starts no program, so a missing key or program shows at the first call.
func Parse(list string, opts Options) (s Sources, err error) {
	s.reasoningTokens = opts.ReasoningTokens
	addressed := apisIn(list)
	if len(addressed) == 0 {
		addressed = slices.Compact(apisIn(opts.Panel))
	}
	parse := func(flag, list, forms string) (entries []Entry, err error) {
		for text := range strings.SplitSeq(list, ",") {
			text, opts := strings.TrimSpace(text), opts
			if kind, _, _ := strings.Cut(text, "/"); !slices.Contains(addressed, kind) {
				opts.BaseURL = "" // An API has one key, which goes to one address.
			}
			entry, err := parseEntry(text, opts)
			if errors.Is(err, errUnknown) || text == Guided && flag == "--panel" {
				return nil, fmt.Errorf("%s: %q is not a source; give a comma-separated list of %s", flag, text, forms)
			}
			if err != nil {
				return nil, fmt.Errorf("%s %s: %w", flag, text, err)
			}
			entries = append(entries, entry)
		}
		return entries, nil
	}
	if s.Chain, err = parse("--model", list, Forms()); err == nil && opts.Panel != "" {
		s.Panel, err = parse("--panel", opts.Panel, strings.TrimSuffix(Forms(), ", "+Guided))
	}
	if err == nil && opts.BaseURL != "" && len(addressed) != 1 {
		return s, fmt.Errorf("--base-url needs exactly one API source in --model, which has %d, or one API in --panel; "+
			"for several, set OPENAI_BASE_URL, ANTHROPIC_BASE_URL or OLLAMA_HOST", len(apisIn(list)))
	}
	return s, err
}

// apisIn returns the kind of each API in a list of sources.
func apisIn(list string) (kinds []string) {
	for text := range strings.SplitSeq(list, ",") {
		if kind, _, _ := strings.Cut(strings.TrimSpace(text), "/"); slices.Contains(api.Kinds(), kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

var errUnknown = errors.New("unknown source")

func parseEntry(text string, opts Options) (e Entry, err error) {
	e.Text = text
	e.Kind, e.Name, _ = strings.Cut(text, "/")
	agent, modelName, named := strings.Cut(e.Name, "/")
	switch {
	case text == Guided, e.Kind == Host:
		return e, nil
	case text == Self:
		e.agents = map[string]model.Model{}
		for _, name := range program.Agents() {
			e.agents[name] = limit(program.NewAgent(name, "", opts.Environ), opts)
		}
		return e, nil
	case slices.Contains(api.Kinds(), e.Kind) && e.Name != "":
		e.model, err = api.New(e.Kind, e.Name, api.Options{
			Environ: opts.Environ, BaseURL: opts.BaseURL, Concurrency: opts.Concurrency, ReasoningTokens: opts.ReasoningTokens,
		})
	case e.Kind == "cli" && slices.Contains(program.Agents(), agent) && named == (modelName != ""):
		e.model = program.NewAgent(agent, modelName, opts.Environ)
	case e.Kind == "command" && e.Name == "":
		e.model, err = program.NewCommand(opts.Command, opts.Environ)
	default:
		return e, errUnknown
	}
	e.model = limit(e.model, opts)
	return e, err
}

// WithoutWorksheet returns the sources for a caller that has no use for [Guided].
func (s Sources) WithoutWorksheet() Sources {
	if s.Panel != nil { // Its first member stands in for the worksheet.
		return s
	}
	s.Chain = slices.DeleteFunc(slices.Clone(s.Chain), func(e Entry) bool { return e.Kind == Guided })
	if len(s.Chain) == 0 {
		s.Chain = []Entry{{Text: Host, Kind: Host}}
	}
	return s
}

// ReachModel reports whether any source has a model without a host.
func (s Sources) ReachModel() bool {
	return slices.ContainsFunc(slices.Concat(s.Chain, s.Panel), Entry.HasModel)
}

// String tells one set of sources from another.
func (s Sources) String() string {
	var texts []string
	for _, e := range s.Chain {
		texts = append(texts, e.Text)
	}
	for _, e := range s.Panel {
		texts = append(texts, "panel "+e.Text)
	}
	return strings.Join(texts, ",")
}
