package history_test

import (
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestTheSameFaultKeepsItsIDInAnyWords(t *testing.T) {
	p := newProject(t)
	id := p.raise()
	again := p.review(model{raises: negative})
	again.shows(t, "Negative open stock.py:3")
	testenv.Lacks(t, again.prompts[0], "Negative")
	testenv.Lacks(t, strings.Join(again.prompts, ""), "SAME:")

	reworded := p.review(model{raises: raises("Below zero", "stock.py", "stock - n"), same: "1, 2"})
	reworded.shows(t, "Below zero open stock.py:3")
	testenv.Equal(t, "id", reworded.Findings[0].ID, id)
	p.review(model{}).shows(t, "Below zero open stock.py:3")
	sarif := p.run("review", "--format=sarif", "--model=openai/m", "--base-url", testenv.Endpoint(t, scripted.Chats(raises()+"\nSTANDS: yes")).URL).Stdout
	testenv.Contains(t, sarif, "Of Negative.")
	testenv.Lacks(t, sarif, "Below zero")
}

func TestAFindingIsFixedOnlyIfItsFileChanged(t *testing.T) {
	p := newProject(t)
	id := p.raise()
	p.review(model{stands: "no"}).shows(t, "Negative refuted")
	testenv.Equal(t, "its id when raised again", p.raise(), id)

	p.Write("stock.py", fixed)
	p.review(model{stands: "neither"}).shows(t, "Negative open stock.py:3")
	p.review(model{stands: "unsure"}).shows(t, "Negative open stock.py:3")
	p.review(model{stands: "no"}).shows(t, "Negative fixed")
	p.lists("")
	p.lists("Negative fixed stock.py:3", "--all")
}

func TestAFindingElsewhereWaitsForItsFileOrOneLookedUp(t *testing.T) {
	p := newProject(t)
	p.review(model{needs: "caller.py", raises: strings.Replace(negative, "Of Negative.", "See caller.py.", 1)}).shows(t, "Negative new stock.py:3")
	p.Commit("Take").Write("other.py", "x = 2\n")
	waits := p.review(model{stands: "no"})
	waits.shows(t, "")
	testenv.Equal(t, "verdict and calls", [2]any{waits.Verdict, len(waits.prompts)}, [2]any{"holds", 1})

	p.Write("caller.py", "take(2, 1)\n").Commit("Call").Write("other.py", "x = 3\n")
	due := p.review(model{})
	due.shows(t, "")
	testenv.Equal(t, "verdict", due.Verdict, "holds")
	testenv.Contains(t, due.prompts[len(due.prompts)-1], "still there", "take(2, 1)")
	testenv.Equal(t, "calls once it has been checked", len(p.review(model{}).prompts), 1)

	p.Remove("stock.py")
	p.Commit("Drop").Write("other.py", "x = 4\n")
	p.review(model{stands: "no"}).shows(t, "Negative fixed")
}

func TestAFindingInAFileThatWasLookedUpIsKnownAgain(t *testing.T) {
	p := newProject(t)
	m := model{needs: "caller.py", raises: raises("Too many", "caller.py", "take(1, 2)")}
	id := p.review(m).Findings[0].ID
	p.review(m).shows(t, "Too many open caller.py:1")
	p.dismiss(id)
	p.review(m).shows(t, "Too many dismissed")
}

func TestADismissalCoversOneFaultThroughARenameAndNoModelSeesItsReason(t *testing.T) {
	p := newProject(t)
	p.dismiss(p.raise())
	p.Git("mv", "stock.py", "store.py")
	got := p.review(model{raises: raises("Negative", "store.py", "return stock - n", "Untyped", "store.py", "return stock - n")})
	got.shows(t, "Untyped new store.py:3; Negative dismissed")
	testenv.Equal(t, "reason", got.Closed[0].Reason, "It is meant.")
	testenv.Lacks(t, strings.Join(got.prompts, ""), "It is meant.")
}

func TestAFindingFollowsARenameThatGitDoesNotSee(t *testing.T) {
	p := newProject(t)
	p.raise()
	p.Remove("stock.py")
	p.Write("store é.py", strings.Repeat("# A long new heading.\n", 20)+faulty).Commit("Move").Write("other.py", "x = 2\n")
	p.lists("Negative open store é.py:23")
	p.review(model{}).shows(t, "")
	p.review(model{}, "store é.py").shows(t, "Negative open store é.py:23")
}

func TestWorkThatIsNotTheBranchsLeavesOpenFindingsAlone(t *testing.T) {
	p := newProject(t)
	p.Commit("Take").Write("other.py", "x = 2\n").Commit("Go on")
	id := p.raise("--diff", "HEAD~2")
	for _, diff := range []string{"HEAD~2..HEAD~1", p.Git("diff", "HEAD~2") + "\n"} {
		p.review(model{stands: "no"}, "--diff", diff).shows(t, "")
		p.review(model{raises: raises("Logs", "stock.py", "log(stock)")}, "--diff", diff).shows(t, "Logs  stock.py:2")
		p.lists("Negative open stock.py:3", "--all")
		p.dismiss(id)
		p.review(model{raises: negative}, "--diff", diff).shows(t, "Negative dismissed")
		p.run("findings", "reopen", id)
	}
}

func TestAReviewOfWhatIsStagedDoesNotCloseWhatIsNot(t *testing.T) {
	p := newProject(t)
	p.raise()
	p.Write("other.py", "x = 2\n").Git("add", "other.py")
	p.review(model{stands: "no"}, "--diff", "staged").shows(t, "")
	p.lists("Negative open stock.py:3")
}

func TestADecisionDuringAReviewIsNotUndone(t *testing.T) {
	for _, m := range []model{{raises: negative}, {}, {stands: "no"}} {
		t.Run("", func(t *testing.T) {
			p := newProject(t)
			id := p.raise()
			m.during = func() { p.dismiss(id) }
			p.review(m)
			p.lists("Negative dismissed stock.py:3", "--all")
		})
	}
}

func TestRoundTripsSeeTheHistoryAsItWasAtTheFirst(t *testing.T) {
	p := newProject(t)
	id := p.raise()
	host := &scripted.Host{Version: scripted.Newer, Sample: func(s scripted.Sampling) any {
		p.dismiss(id)
		return scripted.Says(model{}.reply(s.Text()))
	}}
	testenv.Serve(t, host, append(p.environ(), "--reviewers=1")...)
	got := host.Reflect(t.Context(), scripted.Object{"question": "Q", "strategy": "review", "diff": "HEAD"})
	testenv.Equal(t, "result", [2]any{states(got), got.Rounds}, [2]any{"Negative open stock.py:3", 2})
	testenv.Contains(t, got.Warnings(), id+" was dismissed while this review ran")
	p.lists("")
}
