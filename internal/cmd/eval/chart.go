package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// chart draws each method's balanced accuracy with its interval, as SVG.
func chart(model string, columns []column) string {
	const left, width, top, pitch = 190, 400, 60, 30
	x := func(v float64) float64 { return left + v*width }
	bottom := top + pitch*len(columns)

	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="650" height="%d" font-family="sans-serif" font-size="13">`, bottom+32)
	add(`<rect width="100%%" height="100%%" fill="white"/>`)
	add(`<text x="12" y="22" font-weight="bold">Telling right drafts from wrong: balanced accuracy, with 95%% intervals</text>`)
	add(`<text x="12" y="41" fill="#555">%s, %d drafts</text>`, html.EscapeString(model), len(columns[0].trials))
	for i, c := range columns {
		e := bootstrap(balancedAccuracy, c.trials, nil)
		if math.IsNaN(e.value) {
			continue
		}
		y, label, colour := top+pitch*i, c.name, "#4c8fd6"
		if c.baseline != "" {
			label, colour = c.baseline, "#b4b4b4"
		}
		add(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-10, y+15, label)
		add(`<rect x="%d" y="%d" width="%.0f" height="20" fill="%s"/>`, left, y, e.value*width, colour)
		add(`<path d="M%.0f %d v8 m0 -4 H%.0f m0 -4 v8" stroke="black" fill="none"/>`, x(e.low), y+6, x(e.high))
		add(`<text x="%.0f" y="%d">%s</text>`, x(1)+12, y+15, percent(e.value))
	}
	add(`<path d="M%.0f %d V%d" stroke="#555" stroke-dasharray="3"/>`, x(0.5), top-6, bottom)
	add(`<text x="%.0f" y="%d" text-anchor="middle" fill="#555">chance</text>`, x(0.5), bottom+16)
	add(`</svg>`)
	return svg.String()
}
