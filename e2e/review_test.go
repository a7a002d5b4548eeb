//go:build hosts

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

const (
	soundLine   = "return sum(values) / len(values)"
	plantFaults = `printf 'def add(a, b):\n    ` + faultyLine + `\ndef mean(values):\n    ` + soundLine + `\n' > add.py`
	asksReview  = "Review the work above"
	// reported opens the hook's report of findings.
	reported = sentBack + "a reviewer reports"
)

// A reviewedUser has only mirror-review installed. Its first reviewer waits to be released.
type reviewedUser struct {
	*pluginUser
	*terminal
	reached, released chan struct{}
	turns             int
}

func installReview(t *testing.T, host pluginHost) *reviewedUser {
	u := &reviewedUser{reached: make(chan struct{}), released: make(chan struct{})}
	u.pluginUser = installPlugin(t, host, documented("Installing", host.name, "mirror-review"))
	u.terminal = &terminal{u.sandbox, t}
	reach := sync.OnceFunc(func() { close(u.reached) })
	u.reviewer = func(w http.ResponseWriter, r scripted.Request) {
		switch {
		case strings.Contains(r.Text, asksReview) && strings.Contains(r.Text, "+    "+faultyLine):
			reach()
			select {
			case <-u.released:
			case <-r.Context().Done():
			case <-t.Context().Done():
			}
			speak(w, r, toJSON(object{"findings": []object{
				{"title": "It subtracts", "detail": "add(1, 1) is 0.", "severity": "high", "quote": faultyLine},
				{"title": "It divides by zero", "detail": "mean([]) raises.", "severity": "medium", "quote": soundLine},
			}}))
		case strings.Contains(r.Text, asksReview):
			speak(w, r, `{"findings": []}`)
		case strings.Contains(r.Text, "whether the fault is still there") && strings.Contains(r.Text, "It subtracts"):
			speak(w, r, "STANDS: no")
		default:
			speak(w, r, "SAME: none\nSTANDS: yes")
		}
	}
	if host.name == "Copilot CLI" { // It keeps its provider's address from plugins.
		u.environ = append(u.environ, "MIRROR_MODEL=openai/m", "MIRROR_BASE_URL="+u.model.URL)
	}
	write(t, u.home, ".claude.json", toJSON(object{
		"hasCompletedOnboarding": true, "customApiKeyResponses": object{"approved": []string{"dummy"}},
		"projects": object{u.project: object{"hasTrustDialogAccepted": true}},
	}))
	output(t, u.shell(t, "git init -q; git add .; git -c user.name=Test -c user.email=test@example.com commit -qm Start"))
	t.Cleanup(func() { u.await("every process to end", func() bool { return u.processes("") == 0 }) })
	return u
}

func (u *reviewedUser) start() {
	u.open(u.host.interactive)
	u.await("the host", func() bool {
		screen := u.screen()
		return strings.Contains(screen, u.host.ready) && !strings.Contains(strings.ToLower(screen), "trust th")
	})
}

// say types a prompt, to which the model does the steps and answers.
func (u *reviewedUser) say(steps ...any) {
	u.t.Helper()
	answer := u.plan(steps...)
	u.send(fmt.Sprintf("Prompt number %d", u.turns))
	u.awaitText(answer)
}

// plan gives the model its next turn, and returns how that ends.
func (u *reviewedUser) plan(steps ...any) (answer string) {
	u.turns++
	answer = fmt.Sprintf("Answer number %d.", u.turns)
	for _, step := range append(steps, answer) {
		u.script <- step
	}
	return answer
}

func (u *reviewedUser) plant() {
	u.say(u.host.shell(plantFaults))
	u.await("a reviewer", func() bool {
		select {
		case <-u.reached:
			return true
		default:
			return false
		}
	})
}

// processes counts those of a program, or of any, that have the scratch home.
func (u *reviewedUser) processes(program string) (n int) {
	for _, folder := range must(filepath.Glob("/proc/[0-9]*")) {
		environ, _ := os.ReadFile(folder + "/environ")
		if path, _ := os.Readlink(folder + "/exe"); strings.Contains(string(environ), "HOME="+u.home+"\x00") && (program == "" || path == program) {
			n++
		}
	}
	return n
}

// awaitReviews waits until none runs.
func (u *reviewedUser) awaitReviews() {
	u.t.Helper()
	time.Sleep(2 * time.Second) // A host shows the answer before it runs the hook.
	u.await("the hook to end", func() bool { return u.processes(binary) == 0 })
}

// requests returns the agent's, or else the reviewers'.
func (u *reviewedUser) requests(ofAgent bool) (texts []string) {
	for _, r := range u.model.Requests() {
		if ofAgent && isAgents(r) || !ofAgent && strings.Contains(r.Text, ourRole) {
			texts = append(texts, r.Text)
		}
	}
	return texts
}

// told counts the times that a text is in the agent's conversation.
func (u *reviewedUser) told(text string) (most int) {
	for _, request := range u.requests(true) {
		most = max(most, strings.Count(request, text))
	}
	return most
}

// shown counts the times that the user was shown a notice. Copilot CLI's agent is asked to pass it on.
func (u *reviewedUser) shown(text string) int {
	if u.host.name == "Copilot CLI" {
		return u.told(text)
	}
	return strings.Count(u.screen(), text)
}

func (u *reviewedUser) states() map[string]string {
	var findings []struct{ Title, State string }
	if err := json.Unmarshal([]byte(output(u.t, u.shell(u.t, "mirror-mcp findings --all --json"))), &findings); err != nil {
		u.t.Fatal(err)
	}
	states := map[string]string{}
	for _, f := range findings {
		states[f.Title] = f.State
	}
	return states
}

func TestEveryTurnIsReviewed(t *testing.T) {
	for _, host := range pluginHosts {
		t.Run(host.name, func(t *testing.T) {
			u := installReview(t, host)
			u.start()
			u.plant()
			slow := time.After(30 * time.Second)
			u.say() // A whole turn passes while the reviewer thinks.
			testenv.Equal(t, "notes that it is running", u.shown("an earlier turn is still running"), 1)
			<-slow

			fix := []any{host.shell("sed -i 's/a - b/a + b/' add.py"), func(r scripted.Request) toolCall {
				id := regexp.MustCompile(`Finding (\w+), medium`).FindStringSubmatch(r.Text)[1]
				return host.shell("mirror-mcp findings dismiss " + id + " 'No caller passes an empty list.'")
			}}
			if host.name == "Claude Code" { // No one types: the agent is woken.
				answer := u.plan(fix...)
				close(u.released)
				u.awaitText(answer)
			} else {
				close(u.released)
				u.awaitReviews()
				u.say(fix...)
			}
			u.awaitReviews()
			calls := len(u.requests(false))
			u.say()
			u.awaitReviews()
			testenv.Equal(t, "calls after a turn with no edit", len(u.requests(false)), calls)
			testenv.Equal(t, "reviews", holding(u.requests(false), asksReview), 2)
			testenv.Equal(t, "reports, and findings in them", [2]int{u.told(reported), u.told("add.py:2: It subtracts. add(1, 1)")}, [2]int{1, 1})
			states := u.states()
			testenv.Equal(t, "the first finding", states["It subtracts"], "fixed")
			if host.name == "Codex" { // Its sandbox keeps .git from being written.
				testenv.Equal(t, "the agent is to hand over the command", u.told("give the user this same command"), 1)
			} else {
				testenv.Equal(t, "the second finding", states["It divides by zero"], "dismissed")
				testenv.Equal(t, "notes of the dismissal", u.shown("To reopen it: mirror-mcp findings reopen"), 1)
			}
		})
	}
}

func TestQuittingDuringAReview(t *testing.T) {
	for _, host := range pluginHosts {
		t.Run(host.name, func(t *testing.T) {
			u := installReview(t, host)
			u.start()
			u.plant()
			u.quit()
			time.Sleep(5 * time.Second) // For the host to end what it would.
			close(u.released)
			u.awaitReviews()

			u.start()
			u.say()
			u.say()
			want := [2]int{1, 0}
			if host.name == "Claude Code" { // It takes the review with it.
				want = [2]int{0, 1}
			}
			testenv.Equal(t, "reports of the finding, and of the change", [2]int{u.told(reported), u.shown("change to add.py was never reviewed")}, want)
		})
	}
}

// A headless run has no next prompt, so the other plugin's hook, which holds up the turn, is to deliver.
func TestAHeadlessRunIsReviewedAtItsEnd(t *testing.T) {
	for _, host := range pluginHosts {
		t.Run(host.name, func(t *testing.T) {
			u := installReview(t, host)
			if host.name != "Claude Code" { // Under -p, it waits for a background hook.
				_, second, _ := strings.Cut(documented("Installing", host.name, "mirror"), "\n") // The marketplace is there already.
				output(t, u.shell(t, second))
				u.environ = append(u.environ, "MIRROR_HOOK=review")
			}
			close(u.released)
			u.plan(host.shell(plantFaults))
			output(t, u.shell(t, host.run))
			testenv.Equal(t, "reviews and reports", [2]int{holding(u.requests(false), asksReview), u.told(reported)}, [2]int{1, 1})
		})
	}
}
