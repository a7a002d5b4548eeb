package mirror

import (
	"errors"
	"fmt"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/provider"
)

// The kinds of source that are no provider.
const (
	Host   = "host"
	Guided = "guided"
)

// A Source is one entry of --model.
type Source struct {
	// Entry is as the operator wrote it: Kind, then perhaps a slash and Name.
	Entry, Kind, Name string
	// Provider is nil for [Host] and [Guided].
	Provider model.Source
}

// ParseSources reads the value of --model.
func ParseSources(list string, opts provider.Options) ([]Source, error) {
	var sources []Source
	apis := 0
	for entry := range strings.SplitSeq(list, ",") {
		source, err := parseSource(strings.TrimSpace(entry), opts)
		if errors.Is(err, provider.ErrUnknown) {
			return nil, fmt.Errorf("--model: %q is not a source; give a comma-separated list of host, host/HINT, %s, guided", source.Entry, provider.Forms())
		}
		if err != nil {
			return nil, fmt.Errorf("--model %s: %w", source.Entry, err)
		}
		if provider.IsAPI(source.Kind) {
			apis++
		}
		sources = append(sources, source)
	}
	if opts.BaseURL != "" && apis != 1 {
		return nil, fmt.Errorf("--base-url needs exactly one API source in --model, which has %d; "+
			"for several, set OPENAI_BASE_URL, ANTHROPIC_BASE_URL or OLLAMA_HOST", apis)
	}
	return sources, nil
}

func parseSource(entry string, opts provider.Options) (s Source, err error) {
	s.Entry = entry
	s.Kind, s.Name, _ = strings.Cut(entry, "/")
	if entry == Guided || s.Kind == Host {
		return s, nil
	}
	s.Provider, err = provider.New(s.Kind, s.Name, opts)
	return s, err
}
