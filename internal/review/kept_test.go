package review_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// finds is a model whose reviewers give a reply, and whose checks confirm only while a bug is in the code that they are shown.
func finds(said string) func(string) string {
	return func(p string) string {
		switch {
		case isReview(p):
			return said
		case isMerge(p):
			return "SAME: none"
		case strings.Contains(p, "\n+bug()\n"), strings.Contains(p, "\nbug()\n\n</file-"):
			return yes
		}
		return no
	}
}

func reviewAgain(t *testing.T, repo testenv.Repo, said string) scripted.Outcome {
	got, _ := ask(t, scripted.Newer, finds(said), object{"diff": "HEAD"}, "--root", repo.Dir, "--reviewers=1")
	return got
}

func withABug(t *testing.T) (testenv.Repo, string) {
	repo := testenv.NewRepo(t).Write("a.py", "one()\n", "b.py", "two()\n").Commit("Start").Write("a.py", "one()\nbug()\n")
	return repo, reviewAgain(t, repo, raises("high", "bug()")).Findings[0].ID
}

func TestAMilderReportDoesNotLowerAnOpenFinding(t *testing.T) {
	repo, id := withABug(t)
	got := reviewAgain(t, repo, raises("low", "bug()"))
	testenv.Equal(t, "result", got.Verdict+" "+got.Findings[0].Severity+" "+got.Findings[0].ID, "flawed high "+id)
}

func TestAFindingFollowsItsCodeToAnotherFile(t *testing.T) {
	repo, id := withABug(t)
	got := reviewAgain(t, repo.Commit("A bug").Write("a.py", "one()\n", "b.py", "two()\nbug()\n"), clean)
	testenv.Equal(t, "result", fmt.Sprint(got.Verdict, got.Closed, got.Findings[0].File, got.Findings[0].ID), "flawed[]b.py"+id)
	testenv.Contains(t, testenv.Run(t, "", "PWD="+repo.Dir, "findings").Stdout, "b.py:2")
}

func TestAFindingThatWentToABranchIsNotFixedByAnEditHere(t *testing.T) {
	repo, id := withABug(t)
	repo.Git("switch", "-c", "feature")
	repo.Commit("A bug").Git("switch", "main")
	testenv.Equal(t, "closed", len(reviewAgain(t, repo.Write("a.py", "zero()\none()\n"), clean).Closed), 0)
	repo.Git("switch", "--discard-changes", "feature")
	testenv.Contains(t, testenv.Run(t, "", "PWD="+repo.Dir, "findings").Stdout, id)
}

func TestTwoFindingsOnEqualLinesKeepTheirOwnIDs(t *testing.T) {
	repo := testenv.NewRepo(t).Write("a.py", "bug()\nfine()\nbug()\n")
	said := report(object{"title": "T", "quote": "bug()", "line": 1}, object{"title": "T", "quote": "bug()", "line": "3"})
	places := func() (all string) {
		for _, f := range reviewAgain(t, repo, said).Findings {
			all += fmt.Sprint(f.ID, ":", f.Line, " ")
		}
		return all
	}
	first := places()
	testenv.Contains(t, first, ":1 ", ":3 ")
	testenv.Equal(t, "the second time", places(), first)
}
