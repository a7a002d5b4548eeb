package report

import "github.com/toby/mirror-mcp/internal/finding"

const (
	bold   = "1"
	dim    = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

var colours = map[string]string{
	finding.High: red, finding.Medium: yellow, finding.Low: dim,
	string(finding.Flawed): red, string(finding.Uncertain): yellow, string(finding.Holds): green,
}

// paint returns text on one line, and in a colour if there is to be any.
func (p Printer) paint(colour, text string) string {
	if text = inline(text); !p.Colour || colour == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}
