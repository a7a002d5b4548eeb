package reply

import (
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// Same names the items of a numbered list that are one, a line for each set.
var Same = &Marker{
	label:     "SAME",
	spellings: `same`,
	asks:      `<the numbers of one set, separated by commas; a line for each set, or "none" if there is no set>`,
}

var (
	numberList = text.Pattern(`^[\[({]?(#?\d+(?:(?:\s*(?:,|=|&|and)\s*|\s+)+#?\d+)*)[\])}]?\.?(?:\s+(?:\(.*\)|[-–—] \D.*))?$`)
	digits     = text.Pattern(`\d+`)
)

// ReadSame returns the sets, as places from 0 in a list of n items.
func ReadSame(reply string, n int, shown *Material) (sets [][]int, ok bool) {
	for _, k := range shown.own(Same, scan(reply, Same)) {
		list := numberList().FindStringSubmatch(k.value)
		switch {
		case isNone(k.value):
			ok = true
		case list != nil:
			var set []int
			for _, number := range digits().FindAllString(list[1], -1) {
				place, _ := strconv.Atoi(number)
				if place < 1 || place > n {
					return nil, false
				}
				set = append(set, place-1)
			}
			sets, ok = append(sets, set), true
		case strings.Contains(reply[k.start:k.end], Same.label): // In other letters it is a word of the reasoning.
			return nil, false
		}
	}
	return sets, ok
}
