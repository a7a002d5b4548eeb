package hook

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/hook/transcript"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/strategy"
	"github.com/toby/mirror-mcp/internal/text"
)

// audit returns what a model finds contradicted in the agent's last message.
func (t *turn) audit(ctx context.Context) (string, error) {
	record, err := t.transcript()
	if err != nil {
		return "", err
	}
	requests, err := record.Requests(1)
	if err != nil {
		return "", err
	}
	request := mirror.Request{Question: strings.Join(requests, ""), Answer: record.Message}
	if request.Context, err = record.Record(); err != nil {
		return "", err
	}
	engine, err := t.Engine()
	if err != nil {
		return "", err
	}
	if strings.TrimSpace(request.Context) == "" || strings.TrimSpace(request.Answer) == "" {
		return "", errors.New("there is nothing to audit")
	}
	result, err := t.ask(ctx, engine, mirror.Call{Request: request})
	if err != nil || result.Verdict != finding.Flawed {
		return "", err
	}
	reason := transcript.Signature + " the audit of this turn found faults. Check each, then fix it or say why it is wrong."
	for _, claim := range result.Claims {
		if claim.Status == strategy.Contradicted {
			reason += fmt.Sprintf("\n- You wrote \"%s\", but the record has \"%s\".", claim.Claim, claim.Quote)
		}
	}
	return text.Clip(reason, maxReplyBytes), nil
}
