package review

import "github.com/toby/mirror-mcp/internal/model"

// A conversation is one line of questions to a model, which may take several rounds.
type conversation interface {
	prompt(r *review) model.Prompt
	// hear takes a reply, and reports whether to ask again.
	hear(r *review, said model.Reply) (again bool)
}

// inRounds asks every open conversation at once, until none is open. step names each round, from 0.
func inRounds[C conversation](r *review, open []C, step func(round, open int) string) {
	for round := 0; len(open) > 0; round++ {
		var prompts []model.Prompt
		for _, c := range open {
			prompts = append(prompts, c.prompt(r))
		}
		replies, _ := r.ask.All(step(round, len(open)), prompts...)
		var next []C
		for i, c := range open {
			if c.hear(r, replies[i]) {
				next = append(next, c)
			}
		}
		open = next
	}
}
