package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/text"
)

type object = map[string]any

var sarifLevels = map[string]string{finding.High: "error", finding.Medium: "warning", finding.Low: "note"}

// SARIF returns a review as SARIF 2.1.0. What went unread is a notification, so that no results does not read as clean.
func SARIF(r *mirror.Result, version string) []byte {
	r = masked(r)
	work := cmp.Or(r.Work, new(material.Material))
	results, added, seen := []object{}, addedLines(work), map[string]int{}
	for _, f := range r.Findings {
		result, id := sarifResult(f, work, added), identity(f, work)
		seen[id]++
		result["partialFingerprints"] = object{"primaryLocationLineHash": fmt.Sprintf("%s:%d", id, seen[id])} // GitHub reads no other key.
		results = append(results, result)
	}
	return sarifLog(version, !r.Metadata.Incomplete, notifications(r), results, r.Verdict)
}

// FailedSARIF returns what stands in a review's place.
func FailedSARIF(err error, version string) []byte {
	return sarifLog(version, false, []object{notification("error", maskedError(err))}, []object{}, "")
}

func sarifLog(version string, successful bool, notifications, results []object, verdict finding.Verdict) []byte {
	rule := object{
		"id":               "review",
		"shortDescription": message("A fault that a model found in review"),
		"fullDescription":  message("A model read the change and raised this fault, and its quote was found in the code. It may be wrong."),
		"help": message("Check the finding against the code, and fix it if it is right. " +
			"Dismissing the alert does not lift --fail-on; this does, where the review keeps its history: " + dismissal),
	}
	data, _ := json.MarshalIndent(object{ // It holds only strings and numbers.
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{
				"name": "mirror-mcp", "version": version, "informationUri": "https://github.com/toby/mirror-mcp", "rules": []object{rule},
			}},
			"invocations": []object{{"executionSuccessful": successful, "toolExecutionNotifications": notifications}},
			"results":     results,
			"properties":  object{"verdict": verdict},
		}},
	}, "", "  ")
	return data
}

// sarifResult keeps all that changes from run to run in the properties, so that a finding stays one alert.
func sarifResult(f finding.Finding, work *material.Material, added []place) object {
	location := func(at place, region object) object {
		region["startLine"] = at.line
		return object{"physicalLocation": object{"artifactLocation": object{"uri": uri(work, at.file)}, "region": region}}
	}
	title, detail := f.Title, f.Detail
	if f.FirstTitle != "" {
		title, detail = f.FirstTitle, f.FirstDetail
	}
	plain, markdown := sarifText(text.Paragraphs(title, detail)), braces.Replace(text.Paragraphs(words(title), prose(detail)))
	own := place{f.File, max(f.Line, 1)}
	here := location(own, object{"snippet": object{"text": f.Quote}})
	result := object{"ruleId": "review", "level": sarifLevels[f.Severity], "locations": []object{here}, "properties": properties(f)}
	at, quoted := anchor(f, added)
	if at != own {
		here["id"], here["message"] = 1, message("The fault is here.")
		result["locations"], result["relatedLocations"] = []object{location(at, object{})}, []object{here}
	}
	if !quoted { // GitHub shows a related location only by a link. Reviewdog lists it.
		plain, markdown = plain+"\n\nThe fault is [on another line](1).", markdown+"\n\nThe fault is on another line."
	}
	result["message"] = object{"text": plain, "markdown": markdown}
	return result
}

func properties(f finding.Finding) object {
	p := object{"status": f.Status, "raised_by": f.RaisedBy, "reviewers": f.Reviewers}
	if f.ID != "" {
		p["id"], p["state"] = f.ID, f.State
	}
	if f.InChange != nil {
		p["in_change"] = *f.InChange
	}
	if f.Reproduction != nil {
		p["reproduction"] = f.Reproduction
	}
	return p
}

// identity returns what a finding is known by on the next run.
func identity(f finding.Finding, work *material.Material) string {
	sum := sha256.Sum256([]byte(uri(work, f.File) + "\n" + strings.Join(strings.Fields(f.Quote), " ")))
	return cmp.Or(f.ID, fmt.Sprintf("%x", sum[:8]))
}

func notifications(r *mirror.Result) []object {
	notes := []object{}
	if level, ok := map[finding.Verdict]string{"": "note", finding.Uncertain: "warning"}[r.Verdict]; ok {
		notes = append(notes, notification(level, summary(r)))
	}
	for _, file := range unreviewed(r) {
		notes = append(notes, notification("warning", "skipped "+file))
	}
	for _, file := range leftOut(r) {
		notes = append(notes, notification("note", "skipped "+file))
	}
	for _, warning := range r.Metadata.Warnings {
		notes = append(notes, notification("warning", warning))
	}
	for _, c := range r.Closed {
		notes = append(notes, notification("note", fmt.Sprintf("%s: %s: %s (id %s). %s", c.State, c.File, c.Title, c.ID, c.Reason)))
	}
	return notes
}

func notification(level, s string) object { return object{"level": level, "message": message(s)} }

func message(s string) object { return object{"text": sarifText(s)} }

var braces = strings.NewReplacer("{", "{{", "}", "}}")

// sarifText keeps a text from being read as a placeholder, such as {0}, or as a link.
func sarifText(s string) string { return strings.ReplaceAll(braces.Replace(Printable(s)), "](", `\](`) }
