package strategy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/reply"
	"github.com/toby/mirror-mcp/internal/text"
)

const (
	checksPerDepth = 8
	// maxNeeds bounds what one check may look up.
	maxNeeds = 4
)

// check gives each of the first findings a call that tries to refute it, and may look things up once.
func (q *inquiry) check() {
	checked := q.Findings[:min(len(q.Findings), checksPerDepth*q.Depth)]
	if len(checked) == 0 {
		return
	}
	if left := len(q.Findings) - len(checked); left > 0 {
		q.warn("%s went unchecked; raise depth", text.Plural(left, "finding"))
	}
	prompt := func(i int, values with) model.Prompt {
		f := checked[i]
		values["Part"], values["Finding"] = q.Work.Parts[f.Part], f.String()
		return seated(q.prompt("check", roomFor(""), values), i, q.raised(f)...)
	}
	var prompts []model.Prompt
	for i := range checked {
		prompts = append(prompts, prompt(i, with{"MayLookUp": maxNeeds, "Missed": ""}))
	}
	replies, ok := q.ask("trying to refute "+text.Plural(len(checked), "finding"), prompts...)
	if !ok {
		return
	}

	var again []int
	prompts = nil
	for i, r := range replies {
		if needs := reply.ReadNeeds(whole(r), maxNeeds, q.shown); needs != nil {
			again, prompts = append(again, i), append(prompts, prompt(i, q.lookUp(needs)))
			replies[i] = model.Reply{}
		}
	}
	if again != nil {
		second, _ := q.ask("checking again, with what was looked up", prompts...)
		for i, r := range second {
			replies[again[i]] = r
		}
	}
	q.settle(replies)
}

func (q *inquiry) lookUp(needs []string) with {
	var found []text.Document
	var missed []string
	for _, need := range needs {
		documents := q.LookUp(need)
		if found = append(found, documents...); len(documents) == 0 {
			missed = append(missed, need+": not found among the files that may be read")
		}
	}
	return with{"Found": found, "Missed": strings.Join(missed, "\n")}
}

// settle applies the checks to the first findings. One that is refuted moves to the steps.
func (q *inquiry) settle(checks []model.Reply) {
	var kept []finding.Finding
	unread := 0
	for i, check := range checks {
		f := q.Findings[i]
		stands, ok := reply.ReadStands(whole(check), q.shown)
		switch {
		case !ok && check.Text != "":
			unread++
		case ok && stands == "yes":
			f.Status = finding.Confirmed
		case ok && stands == "no":
			q.step(check, "Refuted: "+f.Title+" ("+f.Where()+")", cmp.Or(reply.Prose(check.Text, q.shown, reply.Stands, reply.Need), "No reason was given."))
			continue
		}
		if ok && f.Sides != "" {
			f.Sides += " Checked by " + check.Model + "."
		}
		kept = append(kept, f)
	}
	if unread > 0 {
		q.warn("%s had no STANDS line to read, or was cut off", text.Plural(unread, "check"))
	}
	q.Findings = append(kept, q.Findings[len(checks):]...)
	slices.SortStableFunc(q.Findings, finding.Finding.Compare)
}
