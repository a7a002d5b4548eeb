package reply

import (
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// A Finding is a fault as one reviewer reports it.
type Finding struct {
	Title    string `json:"title" asks:"the fault, in one line"`
	Detail   string `json:"detail" asks:"the input or event that shows it, what happens then, and how to fix it"`
	Severity string `json:"severity" asks:"high, medium or low"`
	File     string `json:"file" asks:"its path"`
	Quote    string `json:"quote" asks:"the faulty line, copied exactly"`
	Line     string `json:"line" asks:"its number, if the same text stands on other lines too; else empty"`
}

// Findings ends a reviewer's reply.
var Findings = List[Finding]{"findings"}

// Stands ends the check of a finding.
var Stands = &Marker{
	label:     "STANDS",
	spellings: `stands`,
	asks:      "<yes, no or unsure>",
	spent:     standings.spent,
}

var standings = choice{"yes": "yes", "no": "no", "unsure": "unsure", "uncertain": "unsure"}

// ReadStands returns "yes", "no" or "unsure".
func ReadStands(reply string, shown *Material) (string, bool) {
	value, _ := Stands.read(scan(reply, Stands), shown)
	stands, _, ok := standings.parse(value)
	return stands, ok
}

// Need asks for a look-up, in place of an answer.
var Need = &Marker{
	label:     "NEED",
	spellings: `need`,
	asks:      "<a file's path, path:10-40, a folder, or one name to search for>",
	block:     true,
}

var (
	bullet = text.Pattern(`^(?:[-*•]|\d+[.)])\s+`)
	// why is what a model may add to a need.
	why = text.Pattern(`\s+(?:\(.*\)|(?:[-–—#]|--|//) .*)$`)
)

// ReadNeeds returns the distinct paths and names that a reply asks for, up to a limit.
func ReadNeeds(reply string, limit int, shown *Material) (needs []string) {
	for _, k := range shown.own(Need, scan(reply, Need)) {
		for line := range strings.Lines(k.value) {
			need := unwrap(why().ReplaceAllString(bullet().ReplaceAllString(strings.TrimSpace(line), ""), ""))
			if need != "" && !noCorrection().MatchString(need) && !Need.isPlaceholder(need) && len(needs) < limit && !slices.Contains(needs, need) {
				needs = append(needs, need)
			}
		}
	}
	return needs
}
