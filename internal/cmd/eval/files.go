package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/toby/mirror-mcp/internal/mirror"
)

// An item is a draft with a known outcome.
type item struct {
	ID, Question, Draft, Target string
	Correct                     *bool
}

func readItems(path string) (items []item, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for i, line := range bytes.Split(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var it item
		if err := json.Unmarshal(line, &it); err != nil {
			return nil, fmt.Errorf("%s:%d: %w; each line is one JSON object, in UTF-8", path, i+1, err)
		}
		if it.ID == "" || seen[it.ID] || it.Question == "" || it.Draft == "" || it.Target == "" || it.Correct == nil {
			return nil, fmt.Errorf("%s:%d: a line needs an id of its own, question, draft, target and correct", path, i+1)
		}
		seen[it.ID] = true
		items = append(items, it)
	}
	return items, nil
}

// A record is one line of the results file.
type record struct {
	key
	Result *mirror.Result `json:"result"`
}

type key struct {
	Model  string `json:"model"`
	Method string `json:"method"`
	ID     string `json:"id"`
}

// results are those of one model, in memory and in a file that is only appended to.
type results struct {
	model string
	mu    sync.Mutex
	file  *os.File
	byKey map[key]*mirror.Result
}

func openResults(path, model string) (*results, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	r := &results{model: model, file: file, byKey: map[key]*mirror.Result{}}
	data, err := io.ReadAll(file)
	for line := range bytes.Lines(data) {
		var rec record
		if json.Unmarshal(line, &rec) == nil { // A line that was cut short is run again.
			r.byKey[rec.key] = rec.Result
		}
	}
	if err == nil && len(data) > 0 && data[len(data)-1] != '\n' {
		_, err = file.WriteString("\n")
	}
	return r, err
}

func (r *results) get(m method, it item) *mirror.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byKey[key{r.model, m.name, it.ID}]
}

func (r *results) add(m method, it item, result *mirror.Result) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	rec := record{key{r.model, m.name, it.ID}, result}
	r.byKey[rec.key] = result
	return json.NewEncoder(r.file).Encode(rec)
}
