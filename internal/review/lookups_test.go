package review_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// shop has a change to a function whose caller it breaks.
func shop(t *testing.T) testenv.Repo {
	return testenv.NewRepo(t).Write(
		"shop.py", "def total(prices):\n    return sum(prices)\n",
		"till.py", "from shop import total\n\ndef ring(cart):\n    print(total(cart))\n",
		"other.py", "def unrelated():\n    pass\n",
	).Commit("Start").Write("shop.py", "def total(prices, tax):\n    return sum(prices) * tax\n")
}

// follows is a reviewer that asks for the callers, and then finds the one that breaks.
func follows(p string) string {
	switch {
	case !isReview(p):
		return yes
	case strings.Contains(p, "print(total(cart))"):
		return report(object{"title": "ring passes no tax", "detail": "It raises.", "severity": "high", "file": "till.py", "quote": "print(total(cart))"})
	case strings.Contains(p, "NEED:"):
		return "NEED: total\nNEED: other.py (in case)"
	}
	return clean
}

func TestAFindingMayLieInAFileThatWasLookedUp(t *testing.T) {
	for _, version := range []string{scripted.Older, scripted.Newer} {
		got, prompts := ask(t, version, follows, object{"diff": "HEAD"}, "--root", shop(t).Dir)
		f := got.Findings[0]
		testenv.Equal(t, "finding", fmt.Sprint(got.Verdict, " ", f.File, ":", f.Line, " ", *f.InChange), "flawed till.py:4 false")
		testenv.Equal(t, "read", strings.Join(got.Metadata.Read, " "), "shop.py till.py other.py")
		testenv.Equal(t, "invited, of three", strings.Count(strings.Join(prompts[:3], ""), "NEED:"), 1)
		start, _, _ := strings.Cut(prompts[0], "\n\nReview the work above")
		testenv.Equal(t, "the second round starts as the first did", strings.HasPrefix(prompts[3], start), true)
		testenv.Contains(t, prompts[4], "print(total(cart))", "+def total(prices, tax):", "change does not touch", "does not stand")
		testenv.Lacks(t, prompts[4], "def unrelated", `{"findings"`)
	}
}

func TestAnOldFaultStandsInAFileThatWasNamed(t *testing.T) {
	_, prompts := ask(t, scripted.Newer, follows, object{"diff": "HEAD", "files": "till.py"}, "--root", shop(t).Dir, "--reviewers=1")
	testenv.Contains(t, prompts[1], "change does not touch")
	testenv.Lacks(t, prompts[1], "neither causes")
}

func TestLookUpsWorkThroughAPanelOfAPIs(t *testing.T) {
	api := testenv.Endpoint(t, func(w http.ResponseWriter, r scripted.Request) { scripted.Chats(follows(r.Prompt()))(w, r) })
	out := testenv.Run(t, "", "PWD="+shop(t).Dir, "review", "--format=json", "--panel=openai/a,openai/b", "--base-url", api.URL)
	testenv.Contains(t, out.Stdout, `"verdict":"flawed"`, `"file":"till.py"`)
	testenv.Equal(t, "the one that asked is answered, and another checks", fmt.Sprint(api.Requests()[3].JSON["model"], " ", api.Requests()[4].JSON["model"]), "a b")
}

func TestAReviewerGetsTwoRoundsOfEightAndMustThenAnswer(t *testing.T) {
	_, prompts := ask(t, scripted.Newer, func(p string) (needs string) {
		if !strings.Contains(p, "NEED:") {
			return clean
		}
		for i := range 10 {
			needs += fmt.Sprintf("NEED: name%d_%d\n", len(p), i)
		}
		return needs
	}, object{"diff": "HEAD"}, "--root", shop(t).Dir, "--reviewers=1")
	testenv.Equal(t, "calls and look-ups", [2]int{len(prompts), strings.Count(prompts[len(prompts)-1], ": not found")}, [2]int{3, 16})
}

func TestASoundChangeCostsOneCall(t *testing.T) {
	got, _ := ask(t, scripted.Newer, func(string) string { return clean }, object{"diff": "HEAD"}, "--root", shop(t).Dir, "--reviewers=1")
	testenv.Equal(t, "verdict and calls", [2]any{got.Verdict, got.Metadata.ModelCalls}, [2]any{"holds", 1})
}

func TestOnTwentyFilesFiveChecksCostLessThanOneLook(t *testing.T) {
	source := func(file, factor int) (code string) {
		for i := range 30 {
			code += fmt.Sprintf("total_%d_%d = price * %d  # In cents.\n", file, i, factor)
		}
		return code
	}
	repo := testenv.NewRepo(t)
	for factor := 1; factor <= 2; factor++ {
		for file := range 20 {
			repo.Write(fmt.Sprintf("f%d.py", file), source(file, factor))
		}
		repo.Commit(fmt.Sprint("Multiply by ", factor))
	}
	got, prompts := ask(t, scripted.Newer, func(p string) string {
		if isReview(p) {
			return raises("high", "total_0_0 = price * 2", "high", "total_1_0 = price * 2", "high", "total_2_0 = price * 2", "high", "total_3_0 = price * 2", "high", "total_4_0 = price * 2")
		}
		return "SAME: none\n" + yes
	}, object{"diff": "HEAD~1"}, "--root", repo.Dir, "--reviewers=1")
	testenv.Equal(t, "checks, in the change", [2]any{len(prompts[2:]), *got.Findings[0].InChange}, [2]any{5, true})
	testenv.Equal(t, "they cost less", len(strings.Join(prompts[2:], "")) < len(prompts[0]), true)
	testenv.Contains(t, prompts[2], "Multiply by 2", "\nf19.py\n", "+total_0_29 =")
}

func TestTheCheckOfALongFileSeesTheFunctionAroundTheQuote(t *testing.T) {
	var code string
	for i := range 400 {
		code += fmt.Sprintf("def f%d(x):\n%s    return x + %d\n\n", i, strings.Repeat("    x = step(x)\n", 20), i)
	}
	for _, work := range []object{{"diff": "HEAD"}, {"files": "long.py"}} {
		got, prompts := ask(t, scripted.Newer, func(p string) string {
			return map[bool]string{true: raises("high", "return x + 200"), false: yes}[isReview(p)]
		}, work, "--root", testenv.NewRepo(t).Write("long.py", code).Dir, "--reviewers=1")
		testenv.Equal(t, "line", got.Findings[0].Line, 200*23+22)
		testenv.Contains(t, prompts[1], "def f200(x):")
		testenv.Lacks(t, prompts[1], "def f190(x):", "def f210(x):")
	}
}

func TestACombinedDiffCountsLinesInTheResult(t *testing.T) {
	const merge = "diff --cc a.py\n--- a/a.py\n+++ b/a.py\n@@@ -1,3 -1,3 +1,4 @@@\n  one()\n- ours()\n -theirs()\n++both()\n +mine()\n+ yours()\n"
	got, _ := ask(t, scripted.Newer, func(p string) string {
		return map[bool]string{true: raises("high", "yours()"), false: yes}[isReview(p)]
	}, object{"diff": merge})
	testenv.Equal(t, "place", fmt.Sprint(got.Findings[0].Line, " ", got.Findings[0].Quote), "4 yours()")
}

func TestACheckSeesWhatItsFindingRestsOn(t *testing.T) {
	repo := shop(t).Write("style.css", ".named {}\n", "else.css", ".unnamed {}\n")
	_, prompts := ask(t, scripted.Newer, func(p string) string {
		if !strings.Contains(p, "</look_up-") {
			return "NEED: rates.py\nNEED: absent.py"
		}
		return report(object{"title": "There is no rates.py, as style.css needs", "quote": "sum(prices) * tax"}) + "\n" + yes
	}, object{"diff": "HEAD"}, "--root", repo.Dir, "--reviewers=1")
	testenv.Contains(t, prompts[2], "rates.py: not found", "+.named {}")
	testenv.Lacks(t, prompts[2], "absent.py", ".unnamed")
}
