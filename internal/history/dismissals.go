package history

import "github.com/toby/mirror-mcp/internal/finding"

// Dismissals returns the dismissed findings by id, placed as they last were, and which of them this branch has had.
// It reads no code, so it is quick enough for each event of a turn.
func (h *History) Dismissals() (all map[string]finding.Finding, here map[string]bool, err error) {
	records, err := h.load()
	all, here = map[string]finding.Finding{}, map[string]bool{}
	for _, r := range records {
		if r.state == finding.Dismissed {
			all[r.id] = h.finding(&located{record: r, body: r.body(), File: r.file(), Line: r.places[0].Line})
			here[r.id] = here[r.id] || r.branch == h.Branch
		}
	}
	return all, here, err
}
