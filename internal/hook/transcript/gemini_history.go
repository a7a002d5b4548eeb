package transcript

import (
	"cmp"
	"encoding/json"
	"slices"
)

// A geminiReader works out the history as it stands. Gemini CLI writes a message again whenever it changes, and has lines
// that take back ($rewindTo), replace ($set) or amend ($patch) those before them.
type geminiReader struct {
	// settled has the IDs of the messages that were read, or are removed.
	settled map[string]bool
	// rewoundTo is the first message that was taken back, until it is reached.
	rewoundTo string
	// updates are the changes to each message, the last first.
	updates map[string][]geminiMessage
	// responses are the parts that answer each call.
	responses map[string]geminiPart
	// order lists the messages that a patch has put in order, while they are yet to be returned. Those that were read are held.
	order []string
	held  []geminiMessage
	// replaced is set once no earlier line counts, and removed if a patch has taken messages out.
	replaced, removed bool
}

func newGeminiReader() reader {
	return &geminiReader{settled: map[string]bool{}, updates: map[string][]geminiMessage{}, responses: map[string]geminiPart{}}
}

type geminiPatch struct {
	geminiMessage
	Updates             []geminiMessage
	RemoveIDs, OrderIDs []string
}

func (g *geminiReader) read(line []byte) (steps []Step, err error) {
	if g.replaced {
		return nil, nil
	}
	var entry struct {
		geminiMessage
		SessionID string
		RewindTo  string                             `json:"$rewindTo"`
		Set       struct{ Messages []geminiMessage } `json:"$set"`
		Patch     geminiPatch                        `json:"$patch"`
	}
	if err := json.Unmarshal(line, &entry); err != nil {
		return nil, err
	}
	g.rewoundTo, g.replaced = cmp.Or(g.rewoundTo, entry.RewindTo), entry.Set.Messages != nil
	g.patch(entry.Patch)
	for _, m := range slices.Backward(append(entry.Set.Messages, entry.geminiMessage)) {
		if m.ID == g.rewoundTo {
			g.rewoundTo = ""
		} else if g.rewoundTo == "" && !g.settled[m.ID] {
			g.held = append(g.held, m)
		}
		g.settled[m.ID] = true
	}
	first := g.replaced || entry.SessionID != ""
	for _, m := range g.release(first) {
		steps = append(g.amended(m).steps(), steps...)
	}
	if first && g.removed { // What was removed did happen, and may have been a run.
		steps = append([]Step{{Act: Unknown}}, steps...)
	}
	return steps, nil
}

// patch notes what a patch does to the lines before it.
func (g *geminiReader) patch(p geminiPatch) {
	for _, update := range slices.Backward(append([]geminiMessage{p.geminiMessage}, p.Updates...)) {
		if update.ID != "" && !g.settled[update.ID] {
			g.updates[update.ID] = append(g.updates[update.ID], update)
		}
	}
	for _, id := range p.RemoveIDs {
		g.settled[id], g.removed = true, true
	}
	if i := slices.Index(p.OrderIDs, g.rewoundTo); i >= 0 {
		for _, id := range p.OrderIDs[i:] {
			g.settled[id] = true
		}
		g.rewoundTo = ""
	}
	if len(g.order) == 0 { // Each order is of the whole history, so only the last counts.
		g.order = slices.DeleteFunc(p.OrderIDs, func(id string) bool { return g.settled[id] })
	}
}

// release returns the held messages whose turn has come, the last first. At the first line, no more are waited for.
func (g *geminiReader) release(first bool) (messages []geminiMessage) {
	for ; len(g.order) > 0; g.order = g.order[:len(g.order)-1] {
		next := g.order[len(g.order)-1]
		if i := slices.IndexFunc(g.held, func(m geminiMessage) bool { return m.ID == next }); i >= 0 {
			messages = append(messages, g.held[i])
			g.held = slices.Delete(g.held, i, i+1)
		} else if !first && !g.settled[next] {
			return messages
		}
	}
	messages, g.held = append(messages, g.held...), nil
	return messages
}

// amended returns a message with its updates, and with its calls as ToolCalls.
func (g *geminiReader) amended(m geminiMessage) geminiMessage {
	for _, update := range slices.Backward(g.updates[m.ID]) {
		if update.Content != nil {
			m.Content = update.Content
		}
		for _, call := range update.ToolCalls {
			i := slices.IndexFunc(m.ToolCalls, func(c geminiCall) bool { return c.ID == call.ID })
			if output, _ := call.Result.response(call.ID); i >= 0 && call.Result != nil && !isMasked(output) {
				m.ToolCalls[i].Result = call.Result
			}
		}
	}
	// When the history is written anew, a call is a part of the content, and its result is a part of the next message's.
	listed := len(m.ToolCalls) > 0
	for _, part := range m.Content {
		if part.FunctionResponse != nil {
			g.responses[part.FunctionResponse.ID] = part
		}
		if call := part.FunctionCall; call != nil && !listed {
			call.Status, call.Result = "success", geminiContent{g.responses[call.ID]}
			m.ToolCalls = append(m.ToolCalls, *call)
		}
	}
	return m
}
