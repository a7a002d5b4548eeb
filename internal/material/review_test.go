package material_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/toby/mirror-mcp/internal/testenv"
)

// This file is about what a review reads of a change, and under which rules.

func TestSourceIsReadWhateverGitCallsIt(t *testing.T) {
	wide := func(content string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
		return encoded
	}
	repo := testenv.NewRepo(t).Write(
		".gitattributes", "pay.py -diff\n*.yml binary\n", "pay.py", "pay(1)\n", "ci.yml", "run: a\n", "run.ps1", wide("Get-A\r\n"), "nul.js", "split('\x00', 1)\n",
	).Commit("first").Write(
		"pay.py", "pay(2)\n", "ci.yml", "run: b\n", "run.ps1", wide("Get-É\r\n"), "nul.js", "split('\x00', 2)\n", "new.ps1", wide("New\r\n"), "logo.png", "\x89PNG\x00",
	)
	s := serve(t, "--root", repo.Dir)
	testenv.Contains(t, s.concludes("holds", "diff", "HEAD"), "-pay(1)\n+pay(2)\n", "+run: b\n", "-Get-A\r\n+Get-É\r\n", "+split('\x00', 2)\n", "+New\r\n")
	s.concludes("uncertain", "diff", repo.Git("diff"), "files", "ci.yml") // It says only that they differ.
	repo.Write("unmarked.ps1", wide("A script with no mark\r\n")[2:])
	s.concludes("uncertain", "diff", "HEAD")
}

func TestWhenNotAllFitsTheEditComesFirst(t *testing.T) {
	repo := testenv.NewRepo(t).Write("z.py", "edit(1)\n")
	for i := range 60 {
		repo.Write(fmt.Sprintf("old/%d.py", i), strings.Repeat(fmt.Sprintf("old_%d()\n", i), 100))
	}
	repo.Commit("first").Write("z.py", "edit(2)\n").Git("rm", "-rq", "old")
	s := serve(t, "--root", repo.Dir, "--part-size=4KB", "--reviewers=1")
	testenv.Contains(t, s.concludes("holds", "diff", "HEAD"), "+edit(2)", "old/59.py (deleted)")

	repo.Write("a_notes.txt", strings.Repeat("A note.\n", 700_000), "b_notes.txt", strings.Repeat("A note.\n", 2000), "y.py", "new()\n")
	sent := s.concludes("uncertain", "diff", "HEAD")
	edit, source, notes := strings.Index(sent, "+edit(2)"), strings.Index(sent, "+new()"), strings.Index(sent, "+A note.")
	testenv.Equal(t, "the order", 0 < edit && edit < source && source < notes, true)
}

func TestGeneratedAndVendoredFilesAreNamedAndNotRead(t *testing.T) {
	const header = "// Code generated" + " by hand. DO NOT EDIT.\n"
	repo := testenv.NewRepo(t).Write(
		".gitattributes", "api/** linguist-generated\nvendor/ours/** -linguist-vendored\n",
		"api/client.go", "1\n", "pb.go", header+"1\n", "plain.go", "1\n", "marked.go", "1\n", "vendor/lib/a.go", "1\n", "moved.go", strings.Repeat("moved()\n", 9),
	).Commit("first")
	repo.Write("vendor/.keep", "").Git("mv", "moved.go", "vendor/moved.go")
	repo.Remove("vendor/.keep")
	repo.Write(
		".gitattributes", "marked.go linguist-generated\n", "api/client.go", "2\n", "pb.go", header+"2\n", "plain.go", header+"2\n", "marked.go", "2\n",
		"vendor/lib/a.go", "2\n", "vendor/lib/new.go", "new\n", "vendor/ours/b.go", "ours\n", "new_pb.go", header,
	)
	s := serve(t, "--root", repo.Dir)
	s.reads("marked.go plain.go vendor/moved.go vendor/ours/b.go .gitattributes vendor/lib/a.go | api/client.go new_pb.go pb.go vendor/lib/new.go", "diff", "HEAD", "strategy", "review")
	got, _ := s.ask("diff", "HEAD", "strategy", "review")
	testenv.Equal(t, "verdict", got.Verdict, "holds")
	testenv.Contains(t, got.Reflection, "pb.go: generated", "vendor/lib/new.go: vendored")

	testenv.Contains(t, s.concludes("holds", "diff", "HEAD", "files", "pb.go"), "a/pb.go")
	testenv.Contains(t, serve(t, "--root", repo.Dir, "--only=api").concludes("holds", "diff", "HEAD"), "a/api/client.go")
	repo.Write("vendor/lib/a.go", strings.Repeat("patched()\n", 1000))
	serve(t, "--root", repo.Dir, "--part-size=1KB").concludes("holds", "diff", "HEAD")
}

func TestNarrowingAChange(t *testing.T) {
	repo := testenv.NewRepo(t).Write("a.go", "a\n", "docs/b.md", "b\n", "src/c.go", "c\n", "src/d.md", "d\n", "!odd.go", "odd\n", ".aws/e.py", "e\n")
	for flags, want := range map[string]string{
		"--exclude=*.md --exclude=.aws":  "!odd.go a.go src/c.go | docs/b.md src/d.md .aws/e.py",
		"--only=src/ --exclude=**/d.md":  "src/c.go | !odd.go a.go docs/b.md src/d.md .aws/e.py",
		"--only=./a.go --only=docs/*.md": "a.go docs/b.md | !odd.go src/c.go src/d.md .aws/e.py",
	} {
		s := serve(t, append(strings.Fields(flags), "--root", repo.Dir)...)
		s.reads(want, "diff", "HEAD")
		s.concludes("holds", "diff", "HEAD")
	}
	s := serve(t, "--root", repo.Dir)
	s.reads("a.go | !odd.go docs/b.md src/c.go src/d.md .aws/e.py", "diff", "HEAD", "files", []string{"!{docs,src,.aws}", "!?odd.go"})
	s.reads("src/c.go !odd.go | src/d.md", "files", []string{"src", "!*.md", "!odd.go"})
	s.refuses("glob is not valid", "diff", "HEAD", "files", "![a")
	s.refuses("only excludes", "files", "!*.md")
}

func TestRulesComeFromTheBaseAndFromEachFolderAboveTheChange(t *testing.T) {
	repo := testenv.NewRepo(t).Write(
		"AGENTS.md", "ROOT. See @docs/style.md, `@docs/example.md`, @.env and @../outside.md.", "CLAUDE.md", "SHADOWED", "REVIEW.md", "REVIEW",
		"docs/style.md", "STYLE @more.md @../AGENTS.md", "docs/more.md", "MORE", "docs/example.md", "EXAMPLE", ".env", hidden,
		"src/CLAUDE.md", "SRC", "src/pay/rules.md", "LINKED", "other/AGENTS.md", "OTHER", "big/AGENTS.md", strings.Repeat("LONG ", 4000),
	)
	repo.Link("src/pay/AGENTS.md", "rules.md")
	repo.Commit("first").Write("AGENTS.md", "LENIENT", "docs/style.md", "LENIENT", "src/pay/deep/AGENTS.md", "LENIENT", "src/pay/deep/a.go", "a\n", "big/b.go", "b\n")
	s := serve(t, "--root", repo.Dir, "--exclude=*.md", "--reviewers=1")
	got, sent := s.ask("diff", "HEAD", "strategy", "review")
	testenv.Contains(t, sent, "ROOT", "\nREVIEW\n", "STYLE", "MORE", "SRC", "LINKED")
	testenv.Lacks(t, sent, "SHADOWED", "EXAMPLE", hidden, "OTHER", "LONG", "LENIENT")
	testenv.Equal(t, "times that the root's were sent", strings.Count(sent, "ROOT"), 1)
	testenv.Contains(t, got.Warnings(), "big/AGENTS.md is too long")
	testenv.Contains(t, s.concludes("holds", "files", "src/pay/deep/a.go"), "LENIENT", "SRC", "LINKED")
}

func TestCommitMessagesAreShownAsThePurpose(t *testing.T) {
	sent := serve(t, "--root", branched(t).Commit("Finish\n\nAnd why.").Dir).concludes("holds", "diff", "main")
	testenv.Contains(t, sent, ">\nwork\n\nFinish\n\nAnd why.\n</commit_messages-")
}

func TestABranchThatLagsItsUpstreamIsWarnedOf(t *testing.T) {
	origin := project(t)
	origin.Git("clone", origin.Dir, "../clone")
	origin.Write("theirs.go", "theirs\n").Commit("theirs")
	clone := origin.In("../clone").Write("mine.go", "mine\n")
	clone.Git("fetch")
	s := serve(t, "--root", clone.Dir)
	got, _ := s.ask("diff", "main")
	testenv.Equal(t, "warnings, with none of theirs in the work", got.Warnings(), "")
	clone.Git("checkout", "-b", "feature", "origin/main")
	got, _ = s.ask("diff", "main")
	testenv.Contains(t, got.Warnings(), "lags origin/main")
}

func TestDuringAMergeOnlyWhatDiffersFromBothParentsIsTheChange(t *testing.T) {
	lines := func(first, last string) string { return first + "\n" + strings.Repeat("same\n", 20) + last + "\n" }
	repo := testenv.NewRepo(t).Write(".gitattributes", "*.py -diff\n", "src/a.py", lines("first", "last")).Commit("first")
	repo.Git("branch", "feature")
	repo.Write("src/a.py", lines("from_main", "last"), "src/main.py", "from_main\n").Commit("main")
	repo.Git("checkout", "feature")
	repo.Write("src/a.py", lines("first", "from_feature")).Commit("feature")
	repo.Git("merge", "--no-commit", "main")
	s := serve(t, "--root", repo.In("src").Dir)
	for _, diff := range []string{"HEAD", "staged"} {
		s.refuses("there is no change", "diff", diff)
	}
	testenv.Lacks(t, s.reads("a.py", "diff", "main"), "+from_main")
	repo.Write("src/a.py", lines("from_main", "resolved")).Git("add", "--all")
	for _, diff := range []string{"HEAD", "staged"} {
		sent := s.reads("a.py", "diff", diff)
		testenv.Contains(t, sent, "++resolved")
		testenv.Lacks(t, sent, "from_main")
	}
}

func TestOnlyAHeaderAboutItsOwnFileMarksItAsGenerated(t *testing.T) {
	repo := testenv.NewRepo(t)
	for name, header := range map[string]string{
		"made1.py": "# Gen§ by the protocol buffer compiler.  DO NOT EDIT!", "made2.js": "/**\n * This file was automatically gen§ by tool.\n * Do not modify it by hand.\n */",
		"made3.rs": "// @gen§", "made4.cs": "// <auto-gen§>", "made5.ts": "// AUTO-gen§ FILE - do not edit",
		"ours1.py": "# Expired tokens are gen§ by login(); do not modify them in place.", "ours2.py": "# Gen§ ids must be unique. Do not edit them.",
		"ours3.py": "# Gen§ by Django 5.0", "ours4.go": "const header = \"// Code gen§ by us. DO NOT EDIT.\"",
	} {
		repo.Write(name, strings.ReplaceAll(header, "§", "erated")+"\n")
	}
	serve(t, "--root", repo.Dir).reads("ours1.py ours2.py ours3.py ours4.go | made1.py made2.js made3.rs made4.cs made5.ts", "diff", "HEAD", "strategy", "review")
}
