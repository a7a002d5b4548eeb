package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// chartStyle gives the chart a ground of its own, so that it reads on a page whose theme is not the system's.
const chartStyle = `<style>
text { fill: #1f2328 } .ground { fill: #fff; stroke: #d1d9e0 } .faint { fill: #59636e } .grid { stroke: #e4e8ec } .range { stroke: #1f2328; fill: none }
.c0 { fill: #4493f8 } .c1 { fill: #e3a133 } .c2 { fill: #9198a1 }
@media (prefers-color-scheme: dark) {
text { fill: #f0f6fc } .ground { fill: #0d1117; stroke: #3d444d } .faint { fill: #9198a1 } .grid { stroke: #262c36 } .range { stroke: #f0f6fc }
.c0 { fill: #2f74d8 } .c1 { fill: #b87d14 } .c2 { fill: #656c76 }
}
</style>`

// Chart draws the rates that a user decides by, with their intervals, as SVG.
func (t *Table) Chart() []byte {
	const margin, left, span, width, bar, gap = 20, 330, 400, 790, 17, 14
	x := func(share float64) float64 { return left + share*span }
	rows := slices.DeleteFunc(t.rows(), func(f figure) bool { return !f.charted })
	top, pitch := 68+20*len(t.Columns), bar*len(t.Columns)+gap
	bottom := top + pitch*len(rows)

	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13">`, width, bottom+34)
	add("<title>%s</title>\n%s", escape(t.Title), chartStyle)
	add(`<rect class="ground" x=".5" y=".5" width="%d" height="%d" rx="6"/>`, width-1, bottom+33)
	add(`<text x="%d" y="32" font-size="15" font-weight="bold">%s</text>`, margin, escape(text.OneLine(t.Title, 90)))
	for i, c := range t.Columns {
		label := fmt.Sprintf("%d with an error, %d without", c.Faulty, c.Sound)
		if auroc := c.Figures["auroc"]; auroc != nil {
			label = "AUROC " + auroc.Decimal() + "; " + label
		}
		add(`<rect class="c%d" x="%d" y="%d" width="12" height="12"/>`, i%3, margin, 47+20*i)
		add(`<text x="%d" y="%d">%s</text>`, margin+20, 58+20*i, escape(c.Name))
		add(`<text class="faint" x="%d" y="%d">%s</text>`, left, 58+20*i, label)
	}
	for percent := 0; percent <= 100; percent += 25 {
		add(`<path class="grid" d="M%.0f %d V%d"/>`, x(float64(percent)/100), top-gap/2, bottom-gap/2)
		add(`<text class="faint" x="%.0f" y="%d" text-anchor="middle">%d%%</text>`, x(float64(percent)/100), bottom+12, percent)
	}
	add(`<text class="faint" x="%d" y="%d">Lines are 95%% intervals.</text>`, margin, bottom+12)
	for row, f := range rows {
		add(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-12, top+pitch*row+(pitch-gap)/2+4, escape(f.label))
		for i, c := range t.Columns {
			if e, y := c.Figures[f.name], top+pitch*row+bar*i; e != nil {
				value, _, _ := strings.Cut(f.format(e), " ")
				add(`<rect class="c%d" x="%d" y="%d" width="%.1f" height="%d"/>`, i%3, left, y, e.Value*span, bar-2)
				add(`<path class="range" d="M%.1f %d v7 m0 -3.5 H%.1f m0 -3.5 v7"/>`, x(e.Low), y+4, x(e.High))
				add(`<text x="%.0f" y="%d" font-size="12">%s</text>`, x(e.High)+6, y+12, value)
			}
		}
	}
	add(`</svg>`)
	return []byte(svg.String())
}

// escape makes a line of Markdown fit to stand in XML.
var escape = strings.NewReplacer("`", "", "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
