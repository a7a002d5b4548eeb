package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/text"
)

// A line is a draft, a document with its claims, or a bug.
type line struct {
	ID scalar

	Question, Context string
	Draft, Target     scalar
	DraftFinal        scalar `json:"draft_final"`
	Correct           scalar

	Document string
	Claims   []struct {
		ID, Supported scalar
		Text          string
	}

	Prompt, Buggy, Fixed string
}

// A scalar is a string, or any other value as it is written: a target may be 12, or [1, 2].
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = scalar(data)
	}
	return nil
}

func (s scalar) blank() bool { return strings.TrimSpace(string(s)) == "" }

func (s scalar) truth(field string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(string(s))) {
	case "true", "yes", "1":
		return true, nil
	case "false", "no", "0":
		return false, nil
	}
	return false, fmt.Errorf("%s must be true or false, and is %q", field, text.OneLine(string(s), 40))
}

// Parse reads JSON Lines of one kind. The objects may also be spread over several lines, or stand in an array.
func Parse(name, text string) (*Suite, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	inArray := strings.HasPrefix(strings.TrimSpace(text), "[")
	if inArray {
		_, _ = decoder.Token()
	}
	suite, number, counted := &Suite{}, 1, 0
	for {
		more := decoder.More()
		start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], ", \t\r\n"))
		number, counted = number+strings.Count(text[counted:start], "\n"), start
		if rest := strings.TrimSpace(text[start:]); !more && (rest == "" && !inArray || rest == "]" && inArray) {
			break
		}
		var l line
		err := explain(decoder.Decode(&l))
		if err == nil {
			err = suite.add(&l, cmp.Or(string(l.ID), fmt.Sprint("line ", number)))
		}
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, number, err)
		}
	}
	if len(suite.items) == 0 {
		return nil, fmt.Errorf("%s is empty; each line is to be a draft, a document with claims, or a bug", name)
	}
	return suite, nil
}

// explain puts a decoder's error in the file's terms.
func explain(err error) error {
	wrong, typed := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil:
		return nil
	case typed && wrong.Field != "":
		return fmt.Errorf("%s cannot be a JSON %s", strings.ToLower(wrong.Field), wrong.Value)
	case typed:
		err = fmt.Errorf("this is a JSON %s", wrong.Value)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		err = errors.New("the file is cut short")
	}
	return fmt.Errorf("%w; each line is to be one JSON object", err)
}

func (s *Suite) add(l *line, name string) (err error) {
	kind, read := Suite{strategy: draftStrategies[0], noun: "draft"}, l.draft
	switch {
	case l.Claims != nil || l.Document != "":
		kind, read = Suite{strategy: "audit", noun: "claim"}, l.claims
	case l.Buggy != "" || l.Fixed != "":
		kind, read = Suite{strategy: "review", noun: "bug", notes: []string{landing}}, l.bug
	case scalar(l.Question).blank():
		return errors.New("a line needs question, for a draft; document and claims; or buggy and fixed")
	}
	if s.items == nil {
		*s = kind
	} else if s.noun != kind.noun {
		return fmt.Errorf("this is a %s, and the lines before it are not; give each kind a file of its own", kind.noun)
	}
	items, err := read(name)
	s.items = append(s.items, items...)
	return err
}

func (l *line) draft(name string) (_ []item, err error) {
	c := knownCase{request: mirror.Request{Question: l.Question, Context: l.Context}, target: strings.TrimSpace(string(l.Target))}
	right := true
	switch {
	case l.Draft.blank() && (c.target == "" || !l.Correct.blank()):
		err = errors.New("a line needs draft and correct; or, for the model to write its own draft, target and neither of them")
	case l.Draft.blank():
		return []item{{name, []knownCase{c}}}, nil
	case l.Correct.blank() && c.target != "" && !l.DraftFinal.blank():
		right = SameValue(string(l.DraftFinal), c.target)
	default:
		right, err = l.Correct.truth("correct")
	}
	c.request.Answer, c.faulty = string(l.Draft), !right
	return []item{{name, []knownCase{c}}}, err
}

func (l *line) claims(name string) (items []item, err error) {
	if scalar(l.Document).blank() || len(l.Claims) == 0 {
		return nil, errors.New("a line needs both document and claims")
	}
	for i, claim := range l.Claims {
		supported, err := claim.Supported.truth("supported")
		if scalar(claim.Text).blank() {
			err = errors.New("it has no text")
		}
		if err != nil {
			return nil, fmt.Errorf("claim %d: %w", i+1, err)
		}
		request := mirror.Request{Question: "Does the context bear out the draft?", Context: l.Document, Answer: claim.Text}
		items = append(items, item{cmp.Or(string(claim.ID), fmt.Sprintf("%s, claim %d", name, i+1)), []knownCase{{request: request, faulty: !supported}}})
	}
	return items, nil
}

func (l *line) bug(name string) ([]item, error) {
	buggy, fixed := l.Prompt+l.Buggy, l.Prompt+l.Fixed
	if scalar(l.Buggy).blank() || scalar(l.Fixed).blank() {
		return nil, errors.New("a line needs both buggy and fixed")
	}
	if tooLong(buggy, fixed) {
		return nil, fmt.Errorf("the program is over the limit of %d lines; keep the part around the bug", maxLines)
	}
	cases, changed := twins(buggy, fixed)
	if changed == 0 {
		return nil, errors.New("buggy and fixed are the same, so there is no bug to find")
	}
	return []item{{name, cases}}, nil
}
