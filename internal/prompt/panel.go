package prompt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
)

// InTurn makes a call the i-th that a panel takes turns at. It goes to none of the members to avoid, if another is left.
func InTurn(p model.Prompt, i int, avoid ...int) model.Prompt {
	p.Turn, p.Avoid = i+1, avoid
	return p
}

// Models names each model that gave one of the replies, once.
func Models(replies []model.Reply) (names []string) {
	for _, r := range replies {
		if r.Model != "" && !slices.Contains(names, r.Model) {
			names = append(names, r.Model)
		}
	}
	return names
}

// FromPanel reports whether a panel gave the replies.
func FromPanel(replies []model.Reply) bool {
	return slices.ContainsFunc(replies, func(r model.Reply) bool { return r.Member > 0 })
}

// Credit says who of a panel gave the replies that counted.
func Credit(replies []model.Reply) string {
	switch names := Models(replies); {
	case !FromPanel(replies):
		return ""
	case len(names) == 1:
		return "Only " + names[0] + " answered, so this is one model's view and not a panel's."
	default:
		return "The panel: " + strings.Join(names, ", ") + "."
	}
}

// Sides says which models of a panel agreed and which dissented, if more than one answered.
func Sides(agreed, dissented []string) string {
	if len(slices.Compact(slices.Concat(agreed, dissented))) < 2 {
		return ""
	}
	list := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
	return "Agreed: " + list(agreed) + ". Dissented: " + list(dissented) + "."
}
