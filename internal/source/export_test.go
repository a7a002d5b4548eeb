package source

import (
	"github.com/toby/mirror-mcp/internal/model"
)

// Replace puts other models behind the APIs and programs, under the same limits.
func (s Sources) Replace(with func(name string) model.Model) {
	for _, entries := range [][]Entry{s.Chain, s.Panel} {
		for _, e := range entries {
			if l, ok := e.model.(*limited); ok {
				l.model = with(e.Name)
			}
		}
	}
}
