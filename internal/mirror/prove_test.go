package mirror_test

import (
	"encoding/json"
	"testing"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// kept returns how the history has a finding: its state, its status, and how its script ran.
func (p provable) kept(id string) string {
	var f finding.Finding
	if err := json.Unmarshal([]byte(p.command("", "", "findings", "show", id, "--json").Stdout), &f); err != nil {
		p.t.Fatal(err)
	}
	if f.Reproduction == nil {
		return f.State + " " + f.Status
	}
	return f.State + " " + f.Status + " " + f.Reproduction.After + "/" + f.Reproduction.Before
}

func TestProveWritesAScriptOnceAndThenFollowsTheCode(t *testing.T) {
	testenv.Bubblewrap(t)
	p := newProvable(t)
	id := p.review("", "review").Findings[0].ID
	testenv.Contains(t, p.command(showsTheFault, "", "findings", "prove", id).Stdout, "sh double.sh 2", "want 4, got 5")
	testenv.Equal(t, "at first", p.kept(id), "open confirmed fails/passes")

	withNoModel := append(p.environ, "findings", "prove", id)
	p.Write("double.sh", "echo $(($1 + $1))\n")
	testenv.Equal(t, "status", testenv.Run(t, "", withNoModel...).Status, 0)
	testenv.Equal(t, "after a fix", p.kept(id), "fixed confirmed passes/passes")

	p.Write("double.sh", "echo 7\n").Commit("Break it again")
	testenv.Contains(t, testenv.Run(t, "", withNoModel...).Stdout, "want 4, got 7")
	testenv.Equal(t, "after it came back", p.kept(id), "open confirmed fails/passes")

	p.command("", "", "findings", "dismiss", id, "It is meant.")
	testenv.Run(t, "", withNoModel...)
	testenv.Equal(t, "once dismissed", p.kept(id), "dismissed confirmed fails/passes")
}

func TestProveWorksOnCommittedCode(t *testing.T) {
	testenv.Bubblewrap(t)
	p := newProvable(t)
	id := p.review("", "review").Findings[0].ID
	p.Commit("Add one")
	p.command("exit 3\n", "", "findings", "prove", id)
	testenv.Equal(t, "with a broken script", p.kept(id), "open confirmed broken/")
	p.command(showsTheFault, "", "findings", "prove", id)
	testenv.Equal(t, "with a new one", p.kept(id), "open confirmed fails/")
}

func TestProveSaysWhatItLacksAndChangesNothing(t *testing.T) {
	testenv.Bubblewrap(t)
	p := newProvable(t)
	id := p.review("", "review").Findings[0].ID
	for want, got := range map[string]testenv.Output{
		"there is no such finding":               p.command(showsTheFault, "", "findings", "prove", "nothing"),
		"writing a script needs a model":         testenv.Run(t, "", append(p.environ, "findings", "prove", id)...),
		"no script could be read from the model": p.command("", "", "findings", "prove", id),
		"install bubblewrap":                     p.command(showsTheFault, "", "PATH="+t.TempDir(), "findings", "prove", id),
	} {
		testenv.Contains(t, got.Stderr, want)
		testenv.Equal(t, want, got.Status, 1)
	}
	testenv.Equal(t, "kept", p.kept(id), "open confirmed")
}

func TestAKeptScriptRunsInPlaceOfTheCheckOnlyUnderReproduce(t *testing.T) {
	testenv.Bubblewrap(t)
	p := newProvable(t)
	id := p.review(showsTheFault, "review", "--reproduce").Findings[0].ID
	p.Write("double.sh", "echo $(($1 + $1))\n") // The model's check says that any finding stands.
	p.review("", "review")
	testenv.Equal(t, "by the check", p.kept(id), "open confirmed fails/passes")
	closed := p.review("", "review", "--reproduce").Closed
	testenv.Equal(t, "by the script", len(closed) == 1 && closed[0].State == "fixed" && closed[0].ID == id, true)
}
