package transcript

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
)

// A Step is one thing in a transcript, in no host's terms.
type Step struct {
	Act Act
	// Text is the message, the command or the file's path.
	Text string
	// Commands are those of a text that ran.
	Commands []Command
	// Before and After are the part of a file that was edited, if the host records it.
	Before, After string
	Result
}

func shellStep(line string, r Result) Step {
	return Step{Act: Ran, Text: line, Commands: Split(line), Result: r}
}

// An Act is a kind of step.
type Act int

// The kinds of step.
const (
	Unknown Act = iota // Something that could have run anything, such as a sub-agent.
	Asked              // The user's message.
	Said               // The agent's.
	Ran                // A shell command.
	Edited             // A file.
	Looked             // A tool that runs and changes nothing.

	// advised is a tool such as a skill. Its step is Looked, with no result: a run that its text tells of is an example.
	advised
)

// A Result is what a tool gave back. Its zero value is that of one still running.
type Result struct {
	Output string
	// Status is the exit status, if Exited.
	Status int
	Exited bool
	// Refused is set if the tool itself failed, or was not allowed.
	Refused bool
}

// A reader is given a transcript's lines, the last first, and returns each one's steps in their written order.
type reader interface {
	read(line []byte) ([]Step, error)
}

// tools says what a host's tools do. One that is not listed is [Unknown].
type tools map[string]Act

// call returns the steps of a call of a tool. The hosts name its arguments much alike.
func (t tools) call(name string, arguments json.RawMessage, r Result) []Step {
	act := t[name]
	if act == advised || isReflect(name) {
		return []Step{{Act: Looked}}
	}
	if act != Ran && act != Edited {
		return []Step{{Act: act, Result: r}}
	}
	var in struct {
		Command, Cmd shellLine
		Path, Input  string
		File         string `json:"file_path"`
		Notebook     string `json:"notebook_path"`
		OldString    string `json:"old_string"`
		NewString    string `json:"new_string"`
		OldStr       string `json:"old_str"`
		NewStr       string `json:"new_str"`
	}
	if json.Unmarshal(arguments, &in.Input) != nil && json.Unmarshal(arguments, &in) != nil {
		return []Step{{Act: Unknown}}
	}
	command, path := string(cmp.Or(in.Command, in.Cmd)), cmp.Or(in.File, in.Path, in.Notebook)
	switch {
	case act == Ran && command == "":
		return []Step{{Act: Unknown}}
	case act == Ran:
		return []Step{shellStep(command, r)}
	case r.Refused || r.Status != 0:
		return []Step{{Act: Looked}}
	case path != "":
		return []Step{editStep(path, cmp.Or(in.OldString, in.OldStr), cmp.Or(in.NewString, in.NewStr))}
	}
	return append([]Step{{Act: Looked}}, patchSteps(in.Input)...)
}

// isReflect reports whether a tool is ours. Hosts put the server's name, which the user chooses, in front.
func isReflect(name string) bool {
	return name[strings.LastIndexAny(name, "_-/.")+1:] == "reflect"
}

// withStatus returns the result of a command whose exit status is a match's last group, if there was a match.
func withStatus(output string, match []string) Result {
	if match == nil {
		return Result{Output: output}
	}
	status, err := strconv.Atoi(match[len(match)-1])
	return Result{Output: output, Status: status, Exited: err == nil}
}

// A shellLine is a command, given as text or as a program and its arguments.
type shellLine string

func (l *shellLine) UnmarshalJSON(data []byte) error {
	var words []string
	if json.Unmarshal(data, &words) != nil {
		return json.Unmarshal(data, (*string)(l))
	}
	if len(words) == 3 && (words[1] == "-c" || words[1] == "-lc") {
		words = words[2:]
	}
	*l = shellLine(strings.Join(words, " "))
	return nil
}

// textOf returns the text of content that is a string or a list of parts.
func textOf(content any) string {
	if text, ok := content.(string); ok {
		return text
	}
	var joined strings.Builder
	parts, _ := content.([]any)
	for _, part := range parts {
		fields, _ := part.(map[string]any)
		text, _ := fields["text"].(string)
		joined.WriteString(text)
	}
	return joined.String()
}
