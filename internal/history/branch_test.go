package history_test

import (
	"path/filepath"
	"testing"

	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestWorkThatIsGivenItsOwnBranchTakesItsFindingsAndAMergeBringsThemBack(t *testing.T) {
	p := newProject(t)
	id := p.raise()
	p.Git("switch", "--create", "feature")
	p.Commit("Take")
	p.Git("switch", "main")
	p.lists("", "--all")
	p.Write("other.py", "x = 2\n")
	p.review(model{stands: "no"}).shows(t, "")

	p.Git("switch", "feature")
	p.lists("Negative open stock.py:3")
	p.Git("switch", "main")
	p.Git("merge", "feature")
	testenv.Equal(t, "id", p.review(model{}, "stock.py").Findings[0].ID, id)
}

func TestAMergeBringsABranchsFindingsAfterOthersWereReviewed(t *testing.T) {
	p := newProject(t)
	p.Git("switch", "--create", "feature")
	p.raise()
	p.Commit("Take")
	p.Git("switch", "main")
	p.Write("other.py", "x = 2\n")
	p.review(model{raises: raises("Two", "other.py", "x = 2")})
	p.lists("Two open other.py:1")
	p.Git("merge", "feature")
	p.lists("Two open other.py:1; Negative open stock.py:3")
}

func TestAFixClosesAFindingOnItsOwnBranchAlone(t *testing.T) {
	p := newProject(t)
	p.raise()
	p.Commit("Take").Git("switch", "--create", "feature")
	p.Write("stock.py", "# Callers now check.\n"+faulty)
	p.review(model{stands: "no"}).shows(t, "Negative fixed")
	p.Commit("Fix").Git("switch", "--create", "next")
	p.lists("")
	p.Git("switch", "main")
	p.lists("Negative open stock.py:3")
}

func TestAFixThatRewritesTheQuoteOnANewBranchIsStillReported(t *testing.T) {
	p := newProject(t)
	p.raise()
	p.Commit("Take").Git("switch", "--create", "feature")
	p.review(model{}, "other.py")
	p.Write("stock.py", sound)
	p.review(model{stands: "no"}).shows(t, "Negative fixed")
}

func TestWorktreesShareDismissalsAndNotOpenFindings(t *testing.T) {
	p := newProject(t)
	p.Commit("Take").Git("switch", "--detach")
	id := p.raise("stock.py")
	linked := p.at(filepath.Join(t.TempDir(), "linked"))
	p.Git("worktree", "add", "--detach", linked.Dir)
	linked.lists("")
	testenv.Equal(t, "id", linked.raise("stock.py"), id)

	linked.dismiss(id)
	p.review(model{raises: negative}, "stock.py").shows(t, "Negative dismissed")
	p.run("findings", "reopen", id)
	p.lists("Negative open stock.py:3")
	linked.lists("Negative open stock.py:3")
}

func TestARootBelowTheTopSharesTheRepositorysFindings(t *testing.T) {
	p := newProject(t)
	p.Write("app/stock.py", faulty)
	p.review(model{raises: negative}, "--root", p.In("app").Dir).shows(t, "Negative new stock.py:3")
	p.lists("Negative open app/stock.py:3")
	p.lists("Negative open stock.py:3", "--root", p.In("app").Dir)
	p.review(model{}).shows(t, "Negative open app/stock.py:3")
}
