package api

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/toby/mirror-mcp/internal/model"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/source/received"
)

// gemini is Google's generateContent API.
var gemini = dialect{
	address:        "https://generativelanguage.googleapis.com",
	keyVars:        []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"},
	maxTemperature: 2,
	// /v1 lacks the previews and the -latest aliases.
	path: func(base string, r request) string {
		return trimSuffixes(base, "/v1", "/v1beta") + "/v1beta/models/" + strings.TrimPrefix(r.model, "models/") + ":generateContent"
	},
	authorize: func(header http.Header, key string, _ proc.Environ) {
		if key != "" {
			header.Set("X-Goog-Api-Key", key)
		}
	},
	encode: encodeGemini,
	decode: decodeGemini,
}

type geminiContent struct {
	Role  string       `json:"role,omitempty"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text    string `json:"text"`
	Thought bool   `json:"thought,omitempty"`
}

func encodeGemini(r request) any {
	type config struct {
		MaxOutputTokens int      `json:"maxOutputTokens"`
		Temperature     *float64 `json:"temperature,omitempty"`
		StopSequences   []string `json:"stopSequences,omitempty"`
	}
	body := map[string]any{
		"contents":         []geminiContent{{Role: "user", Parts: []geminiPart{{Text: wholeText}}}},
		"generationConfig": config{r.maxTokens, r.temperature(), r.Stop},
	}
	if r.System != "" {
		body["systemInstruction"] = geminiContent{Parts: []geminiPart{{Text: r.System}}}
	}
	return body
}

func decodeGemini(data []byte) (completion, error) {
	var body struct {
		ModelVersion string
		Candidates   []struct {
			Content      geminiContent
			FinishReason string
		}
		PromptFeedback struct{ BlockReason string }
		UsageMetadata  struct{ CandidatesTokenCount, ThoughtsTokenCount, PromptTokenCount, CachedContentTokenCount int }
	}
	if err := json.Unmarshal(data, &body); err != nil {
		return completion{}, err
	}
	if reason := body.PromptFeedback.BlockReason; reason != "" {
		return completion{}, received.Refused(reason)
	}
	if len(body.Candidates) == 0 {
		return completion{}, noAnswer("candidates")
	}
	candidate, usage := body.Candidates[0], body.UsageMetadata
	var text strings.Builder
	for _, part := range candidate.Content.Parts {
		if !part.Thought {
			text.WriteString(part.Text)
		}
	}
	return completion{
		Reply: model.Reply{Text: text.String(), Model: body.ModelVersion, Usage: model.Usage{
			Input: usage.PromptTokenCount, Cached: usage.CachedContentTokenCount, Output: usage.CandidatesTokenCount + usage.ThoughtsTokenCount,
		}},
		ending: candidate.FinishReason,
		// Thinking that is counted apart was never mistaken for the answer.
		thought: usage.ThoughtsTokenCount > 0 && candidate.FinishReason != "STOP",
	}, nil
}
