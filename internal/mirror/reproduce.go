package mirror

import "github.com/toby/mirror-mcp/internal/review"

// Sandbox says whether and how findings are proved by running.
type Sandbox struct{}

// Runs are the scripts that a review has run, so that a replay runs none twice.
type Runs struct{}

func (r *reflection) sandbox() review.Sandbox { return nil }
