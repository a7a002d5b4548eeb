package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

type row struct {
	label   string
	stat    statistic
	format  func(float64) string
	applies func(method) bool
}

func percent(v float64) string { return fmt.Sprintf("%.0f%%", 100*v) }
func decimal(v float64) string { return fmt.Sprintf("%.2f", v) }
func count(v float64) string   { return fmt.Sprintf("%.1f", v) }

func always(method) bool     { return true }
func measures(m method) bool { return m.measures }
func revises(m method) bool  { return m.revises }

var rows = []row{
	{"Wrong drafts caught", caught, percent, always},
	{"Right drafts wrongly flagged", wronglyFlagged, percent, always},
	{"Balanced accuracy", balancedAccuracy, percent, always},
	{"Accuracy before", share(every, isRight), percent, revises},
	{"Accuracy after `revised_answer`", share(every, func(t trial) bool { return t.rightAfter }), percent, revises},
	{"Right drafts turned wrong", share(isRight, func(t trial) bool { return !t.rightAfter }), percent, revises},
	{"AUROC of confidence", auroc, decimal, measures},
	{"Calibration error", calibrationError, decimal, measures},
	{"Unreadable replies", ratio(func(t trial) (int, int) { return t.unread, t.replies }), percent, always},
	{"Model calls a draft", ratio(func(t trial) (int, int) { return t.calls, 1 }), count, always},
	{"Tokens a draft", ratio(func(t trial) (int, int) { return t.tokens, 1 }), count, always},
}

// report writes Markdown.
func report(w io.Writer, model string, columns []column) {
	trials := columns[0].trials
	right := len(slices.DeleteFunc(slices.Clone(trials), isWrong))
	fmt.Fprintf(w, "%s on %d drafts, %d of them right. In brackets: 95%% bootstrap intervals.\n\n| |", model, len(trials), right)
	for _, c := range columns {
		fmt.Fprintf(w, " `%s` |", c.name)
	}
	fmt.Fprintf(w, "\n|%s\n", strings.Repeat(" --- |", len(columns)+1))
	for _, r := range rows {
		fmt.Fprintf(w, "| %s |", r.label)
		for _, c := range columns {
			if r.applies(c.method) {
				fmt.Fprint(w, " ", bootstrap(r.stat, c.trials, nil).text(r.format))
			}
			fmt.Fprint(w, " |")
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w)

	compare := func(label, a, b string, stat statistic, format func(float64) string) {
		named := func(name string) int { return slices.IndexFunc(columns, func(c column) bool { return c.name == name }) }
		if i, j := named(a), named(b); i >= 0 && j >= 0 {
			fmt.Fprintf(w, "- %s, `%s` less `%s`: %s\n", label, a, b, bootstrap(stat, columns[i].trials, columns[j].trials).text(format))
		}
	}
	compare("AUROC", "calibrate", "stated", auroc, decimal)
	compare("Balanced accuracy", "verify", "ask", balancedAccuracy, percent)
}

func (e estimate) text(format func(float64) string) string {
	if math.IsNaN(e.value) {
		return "n/a"
	}
	return fmt.Sprintf("%s (%s to %s)", format(e.value), format(e.low), format(e.high))
}
