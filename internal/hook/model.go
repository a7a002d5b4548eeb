package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/source/program"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/text"
)

// askModel runs the strategy on the turn's work.
func (h Hook) askModel(ctx context.Context, event Event, turn *transcript.Turn) (reason string, err error) {
	call, err := h.call(ctx, event, turn)
	if err != nil {
		return "", err
	}
	engine, err := h.Engine()
	if err != nil {
		return "", err
	}
	engine.Sources, engine.Store = engine.Sources.WithoutWorksheet(), nil
	if call.Check() != nil {
		return "", errors.New("there is nothing to " + h.Strategy)
	}
	result, err := engine.Reflect(ctx, call)
	if err != nil || result.Verdict != finding.Flawed {
		return "", err
	}
	return feedback(result), nil
}

// call returns what the model is to be asked about a turn.
func (h Hook) call(ctx context.Context, event Event, turn *transcript.Turn) (mirror.Call, error) {
	requests, err := turn.Requests(1)
	if err != nil {
		return mirror.Call{}, err
	}
	call := mirror.Call{Workspace: h.Workspace}
	call.Workspace.WorkingDir = event.Dir
	call.Agent = program.Host{Client: program.Client(event.Host.Program), Model: event.Model, Dir: event.Dir, Environ: h.Environ}
	call.Strategy, call.Question = h.Strategy, cmp.Or(strings.Join(requests, "\n\n"), h.DefaultPurpose)
	if h.Strategy == "audit" {
		call.Answer = turn.Message
		call.Context, err = turn.Record()
		return call, err
	}
	files, err := turn.Edited()
	// One that is gone or holds secrets would fail the whole review.
	call.Files = slices.DeleteFunc(files, func(path string) bool {
		_, err := call.Workspace.Read(ctx, material.Request{Files: []string{path}, Limit: mirror.MaxTextBytes, TooMuch: errTooLarge})
		return err != nil
	})
	return call, err
}

var errTooLarge = failure.New("the file is too large", "")

// feedback lists what makes a result flawed.
func feedback(result *mirror.Result) string {
	s := transcript.Signature + " the " + result.Metadata.Strategy + " of this turn found faults. Check each, then mend it or say why it is wrong."
	for _, claim := range result.Claims {
		if claim.Status == strategy.Contradicted {
			s += fmt.Sprintf("\n- You wrote \"%s\", but the record has \"%s\".", claim.Claim, claim.Quote)
		}
	}
	for _, f := range result.Findings {
		if f.Status == finding.Confirmed && f.Severity != finding.Low {
			s += fmt.Sprintf("\n- %s:%d: %s. %s", f.File, f.Line, f.Title, f.Detail)
		}
	}
	return text.Clip(s, 8000) // Claude Code takes 10,000 characters.
}
