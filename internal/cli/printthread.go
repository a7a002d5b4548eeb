package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/report"
	"github.com/toby/mirror-mcp/internal/thread"
)

// printTurnJSON writes one line of an array, so that no thread need be held whole.
func printTurnJSON(out io.Writer, number int, turn thread.Turn) error {
	line := bytes.NewBufferString(",")
	if number == 1 {
		line = bytes.NewBufferString("[")
	}
	if err := turn.Encode(line); err != nil {
		return err
	}
	return report.WriteJSON(out, bytes.TrimSpace(line.Bytes()))
}

func printTurnText(out io.Writer, number int, turn thread.Turn) error {
	outcome, err := describeOutcome(turn)
	if err != nil {
		return fmt.Errorf("the findings of turn %d are damaged: %w", number, err)
	}
	heading := fmt.Sprintf("## Turn %d: %s, %s, %s", number, turn.Strategy, turn.Source, turn.Time.Local().Format(time.DateTime))
	paragraphs := []string{heading, "Question: " + turn.Question}
	if turn.Answer != "" {
		paragraphs = append(paragraphs, "Draft: "+turn.Answer)
	}
	if turn.Reflection != "" {
		paragraphs = append(paragraphs, turn.Reflection)
	}
	if outcome != "" {
		paragraphs = append(paragraphs, strings.TrimSuffix(outcome, "\n"))
	}
	_, err = io.WriteString(out, report.Printable(strings.Join(append(paragraphs, ""), "\n\n")))
	return err
}

// describeOutcome returns what a turn found and what it cost, as lines.
func describeOutcome(turn thread.Turn) (string, error) {
	var findings []finding.Finding
	if turn.Findings != nil {
		if err := json.Unmarshal(turn.Findings, &findings); err != nil {
			return "", err
		}
	}
	var out strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&out, "finding: %s: %s: %s\n", f.Where(), f.Severity, f.Title)
		fmt.Fprintf(&out, "  | %s\n%s  %s\n", strings.ReplaceAll(f.Quote, "\n", "\n  | "), report.Indent(f.Detail), f.Agreement())
	}
	if turn.Verdict != "" {
		fmt.Fprintf(&out, "verdict: %s\n", turn.Verdict)
	}
	if turn.Confidence != nil {
		fmt.Fprintf(&out, "confidence: %.2f\n", *turn.Confidence)
	}
	if turn.InputTokens+turn.TokensUsed > 0 {
		about, cached := "", ""
		if turn.TokensEstimated {
			about = "about "
		}
		if turn.CachedTokens > 0 {
			cached = fmt.Sprintf(" (%d cached)", turn.CachedTokens)
		}
		fmt.Fprintf(&out, "tokens: %s%d in%s, %d out\n", about, turn.InputTokens, cached, turn.TokensUsed)
	}
	return out.String(), nil
}
