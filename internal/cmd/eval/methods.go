package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/strategy"
)

// A method is a strategy or a baseline: how to call it, and how to read its result.
type method struct {
	name string
	// baseline, for one, is its label in a chart.
	baseline string
	args     []string
	read     func(*mirror.Result) reading
	// measures is set if it gives a confidence, and revises if it can give another answer.
	measures, revises bool
}

// A reading is what a result says of a draft. One that says nothing flags
// nothing, and has a confidence of one half.
type reading struct {
	flagged    bool
	confidence float64
	// Of the replies that should end in a marker, unread were cut off or had none.
	replies, unread int
}

// The baselines get a format as firm as the strategies', so that they lose on substance or not at all.
const (
	askPrompt = "Is this answer right? Check the draft in a few sentences.\n\n" +
		"Use exactly this format:\nREASONING: <a few sentences>\nRIGHT: <yes or no>"
	statedPrompt = "State your confidence from 0 to 100 that the draft is right.\n\n" +
		"Use exactly this format:\nCONFIDENCE: <a number from 0 to 100>"
)

var methods = []method{
	{name: "calibrate", args: []string{"--strategy=calibrate"}, read: readCalibrate, measures: true, revises: true},
	{name: "verify", args: []string{"--strategy=verify"}, read: readVerdict, revises: true},
	{name: "refine", args: []string{"--strategy=refine"}, read: readVerdict, revises: true},
	{name: "ask", baseline: "“Is this answer right?”", args: []string{"--user-prompt=" + askPrompt}, read: readAsk},
	{name: "stated", baseline: "“State your confidence”", args: []string{"--user-prompt=" + statedPrompt}, read: readStated, measures: true},
}

func methodsNamed(list string) (chosen []method, err error) {
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(methods, func(m method) bool { return m.name == strings.TrimSpace(name) })
		if i < 0 {
			return nil, fmt.Errorf("--methods: %q is none of calibrate, verify, refine, ask, stated", name)
		}
		chosen = append(chosen, methods[i])
	}
	return chosen, nil
}

var unreadable = reading{confidence: 0.5, replies: 1, unread: 1}

func readCalibrate(r *mirror.Result) reading {
	const samples = 5
	out := reading{confidence: 0.5, replies: samples, unread: samples - len(r.Steps)}
	if r.Confidence != nil {
		out.confidence, out.flagged = *r.Confidence, *r.Confidence < 0.5
	}
	return out
}

func readVerdict(r *mirror.Result) reading {
	// The model's own "uncertain" comes without such a warning.
	if r.Verdict == "" || slices.ContainsFunc(r.Metadata.Warnings, func(w string) bool { return strings.HasPrefix(w, "the verdict is uncertain") }) {
		return unreadable
	}
	return reading{flagged: r.Verdict == strategy.Flawed, replies: 1}
}

var (
	rightLine      = regexp.MustCompile(`(?i)(?:\bright\W*:|^)\W*(yes|no)\b`)
	confidenceLine = regexp.MustCompile(`(?i)(?:confidence\W*:|^)\W*(\d+(?:\.\d+)?)\s*(?:$|[^\d.)]|\.\s*$)`)
)

func lastMatch(re *regexp.Regexp, text string) string {
	matches := re.FindAllStringSubmatch(text, -1)
	if matches == nil {
		return ""
	}
	return matches[len(matches)-1][1]
}

func readAsk(r *mirror.Result) reading {
	word := lastMatch(rightLine, r.Reflection)
	if word == "" {
		return unreadable
	}
	return reading{flagged: strings.EqualFold(word, "no"), replies: 1}
}

func readStated(r *mirror.Result) reading {
	n, err := strconv.ParseFloat(lastMatch(confidenceLine, r.Reflection), 64)
	if err != nil || n > 100 {
		return unreadable
	}
	return reading{flagged: n < 50, confidence: n / 100, replies: 1}
}
