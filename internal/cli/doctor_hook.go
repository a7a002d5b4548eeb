package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/source"
	"github.com/toby/mirror-mcp/internal/text"
)

// describeReviews says whether each turn is reviewed here, by which model, and how the last review ended.
func describeReviews(ctx context.Context, p *Process, s *settings, line func(status, name, outcome string)) {
	const name = "review of each turn"
	status, err := s.hook(p).Status(ctx, p.Dir)
	switch {
	case err != nil:
		line("skip", name, err.Error())
	case p.Environ.Get("MIRROR_HOOK") == "off":
		line("skip", name, "off, by MIRROR_HOOK=off")
	case status.Program == "":
		line("skip", name, "no host has run it here; the mirror-review plugin turns it on, and it would ask "+hookModels(s, "the host's own program"))
	default:
		outcome := fmt.Sprintf("on; %s last ran it here %s", status.Program, ago(status.Seen))
		if status.Running {
			outcome += "; a review is running"
		}
		if status.Due > 0 {
			outcome += "; " + text.Plural(status.Due, "change") + " still due"
		}
		line("ok", name, outcome+"; it asks "+hookModels(s, "cli/"+status.Program))
	}
	switch last := status.Last; {
	case last == nil:
	case last.Failure != "":
		line("warn", "last review", fmt.Sprintf("failed %s: %s", ago(last.At), last.Failure))
	default:
		m, verdict := last.Metadata, string(last.Verdict)
		if m.Incomplete {
			verdict += " and incomplete"
		}
		line("ok", "last review", fmt.Sprintf("%s, %s, by %s (%s); %s, %d tokens in (%d cached) and %d out, in %s", verdict, ago(last.At), m.Model, m.Source,
			text.Plural(m.ModelCalls, "call"), m.InputTokens, m.CachedTokens, m.TokensUsed, time.Duration(m.ReflectionTimeMS)*time.Millisecond))
	}
}

// hookModels returns the sources that a hook can reach, given what self is.
func hookModels(s *settings, self string) string {
	var names []string
	for name := range strings.SplitSeq(cmp.Or(s.Panel, s.Model), ",") {
		switch name = strings.TrimSpace(name); name {
		case source.Host, source.Guided:
		case source.Self:
			names = append(names, self+", on your plan or key")
		default:
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, ", "), "no model; set MIRROR_MODEL")
}

func ago(t time.Time) string { return time.Since(t).Round(time.Second).String() + " ago" }
