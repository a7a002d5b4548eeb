package material_test

import (
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

type object = scripted.Object

// A session is a server, with a host whose model finds all well.
type session struct {
	*scripted.Host
	t *testing.T
}

func serve(t *testing.T, words ...string) session {
	host := &scripted.Host{Version: scripted.Older, Sample: scripted.Always(scripted.Says(`{"findings": []}`))}
	testenv.Serve(t, host, words...)
	return session{host, t}
}

// ask reflects with arguments given as name, value. It returns all that the model was sent, too.
func (s session) ask(arguments ...any) (got scripted.Outcome, sent string) {
	call := object{"question": "Q"}
	for i := 0; i < len(arguments); i += 2 {
		call[arguments[i].(string)] = arguments[i+1]
	}
	before := len(s.Sampled())
	got = s.Reflect(s.t.Context(), call)
	for _, sampling := range s.Sampled()[before:] {
		sent += sampling.Text()
	}
	return got, sent
}

// reads fails the test unless just these paths were read and skipped, written as "a b | c".
func (s session) reads(want string, arguments ...any) (sent string) {
	s.t.Helper()
	got, sent := s.ask(arguments...)
	paths := got.Metadata.Read
	for i, skipped := range got.Metadata.Skipped {
		if i == 0 {
			paths = append(paths, "|")
		}
		paths = append(paths, skipped.Path)
	}
	testenv.Equal(s.t, "paths", strings.Join(paths, " ")+got.Failure(), want)
	return sent
}

// refuses fails the test unless the call fails, with no model asked.
func (s session) refuses(want string, arguments ...any) {
	s.t.Helper()
	got, sent := s.ask(arguments...)
	testenv.Contains(s.t, got.Failure(), want)
	testenv.Equal(s.t, "sent", sent, "")
}

// concludes fails the test unless a review has this verdict.
func (s session) concludes(verdict string, arguments ...any) (sent string) {
	s.t.Helper()
	got, sent := s.ask(append(arguments, "strategy", "review")...)
	testenv.Equal(s.t, "verdict of "+got.Reflection, got.Verdict+got.Failure(), verdict)
	return sent
}

// lookUp returns what a reviewer is shown for a need.
func (s session) lookUp(need string, arguments ...any) string {
	s.t.Helper()
	const lead = "You asked to see more"
	s.Sample = func(asked scripted.Sampling) any {
		if strings.Contains(asked.Text(), lead) {
			return scripted.Says(`{"findings": []}`)
		}
		return scripted.Says("NEED: " + need)
	}
	_, sent := s.ask(append(arguments, "strategy", "review")...)
	_, found, asked := strings.Cut(sent, lead)
	testenv.Equal(s.t, need+" was looked up", asked, true)
	found, _, _ = strings.Cut(found, "Review the work above")
	return found
}
