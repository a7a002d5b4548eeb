package report

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/mirror"
)

type object = map[string]any

var sarifLevels = map[string]string{finding.High: "error", finding.Medium: "warning", finding.Low: "note"}

// SARIF returns a review as SARIF 2.1.0. What went unread is a notification, so that no results does not read as clean.
func SARIF(r *mirror.Result, version string) []byte {
	text := func(s string) object { return object{"text": s} }
	results, notes := []object{}, []object{}
	for _, f := range r.Findings {
		file := url.URL{Path: f.File}
		if filepath.IsAbs(f.File) {
			file = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(f.File, "/")}
		}
		results = append(results, object{
			"ruleId":  "review",
			"level":   sarifLevels[f.Severity],
			"message": text(f.Title + "\n\n" + f.Detail + "\n\n(" + f.Agreement() + ")"),
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": file.String()},
				"region":           object{"startLine": max(f.Line, 1), "snippet": text(f.Quote)},
			}}},
			"properties": object{"status": f.Status, "raised_by": f.RaisedBy, "reviewers": f.Reviewers},
		})
	}
	for _, s := range r.Metadata.Skipped {
		notes = append(notes, object{"level": "note", "message": text("skipped " + s.Path + ": " + s.Reason)})
	}
	for _, warning := range r.Metadata.Warnings {
		notes = append(notes, object{"level": "warning", "message": text(warning)})
	}
	data, _ := json.MarshalIndent(object{ // It holds only strings and numbers.
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{
				"name": "mirror-mcp", "version": version, "informationUri": "https://github.com/toby/mirror-mcp",
				"rules": []object{{"id": "review", "shortDescription": text("A fault that a model found in review")}},
			}},
			"invocations": []object{{"executionSuccessful": true, "toolExecutionNotifications": notes}},
			"results":     results,
			"properties":  object{"verdict": r.Verdict},
		}},
	}, "", "  ")
	return data
}
