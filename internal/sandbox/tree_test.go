package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/toby/mirror-mcp/internal/sandbox"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// listing prints each path in the project, and each file's text.
const listing = `find . -mindepth 1 | LC_ALL=C sort | while read -r f; do if [ -f "$f" ]; then echo "$f $(cat "$f")"; else echo "$f"; fi; done`

func lines(all ...string) string { return strings.Join(all, "\n") + "\n" }

func TestEachSideHasItsOwnFilesOverTheIgnoredOnes(t *testing.T) {
	p := newProject(t, ".gitignore", "*.gen", "edited", "old", "gone/deep/file", "old", "moved", "the same", "swapped", "a file")
	p.Remove("gone/deep/file")
	p.Remove("moved")
	p.Remove("swapped")
	p.Write("edited", "new", "added/file", "new", "added/table.gen", "built", "lib/moved", "the same", "swapped/inner", "a folder", "top.gen", "built")
	s := p.open()
	work := lines("./.gitignore *.gen", "./README A project.", "./added", "./added/file new", "./added/table.gen built", "./edited new",
		"./lib", "./lib/moved the same", "./swapped", "./swapped/inner a folder", "./top.gen built")
	base := lines("./.gitignore *.gen", "./README A project.", "./added", "./added/table.gen built", "./edited old",
		"./gone", "./gone/deep", "./gone/deep/file old", "./moved the same", "./swapped a file", "./top.gen built")
	for range 2 { // The second time, the copy is only brought up to date.
		testenv.Equal(t, "work", p.runOn(s, p.snapshot.Work, listing).Output, work)
		testenv.Equal(t, "base", p.runOn(s, p.snapshot.Base, listing).Output, base)
	}
}

func TestAScriptStartsAtTheProjectsOwnPath(t *testing.T) {
	p := newProject(t, "run me", "#!/bin/sh\necho ran\n", "-rf\nodd", "text\n")
	p.Link("link", "README")
	p.prints(`pwd; './run me'; readlink link; cat ./-rf*`, lines(p.Dir, "ran", "README", "text"))
}

func TestAnEditAfterTheSnapshotIsNotSeen(t *testing.T) {
	p := newProject(t, ".gitignore", "/build\n", "src/main", "old", "src/other", "old")
	p.Write("src/main", "snapshot", "build/out", "first")
	s := p.open()
	p.Write("src/main", "later", "src/new", "later", "new", "later", "build/out", "live")
	p.Remove("src/other")
	testenv.Equal(t, "files", p.runOn(s, p.snapshot.Work, "ls . src; cat src/* build/out").Output, ".:\nREADME\nbuild\nsrc\n\nsrc:\nmain\nother\nsnapshotoldlive")
}

func TestARootBelowTheTopHidesTheRest(t *testing.T) {
	p := newProject(t, ".gitignore", "*.gen\n", "app/main", "code", "other/plan", "private")
	p.Write("app/table.gen", "built", "other/table.gen", "built")
	p.root = filepath.Join(p.Dir, "app")
	p.prints("pwd; ls -A ..; "+listing, lines(p.root, "app", "./main code", "./table.gen built"))
}

func TestASubmoduleHasItsCommittedFiles(t *testing.T) {
	p := newProject(t)
	p.Git("submodule", "add", testenv.NewRepo(t).Write("lib.c", "library\n").Commit("Start").Dir, "third/lib")
	p.Commit("Add a library")
	p.prints("ls -A third/lib; cat third/lib/*", lines("lib.c", "library"))
	p.Write("third/lib/lib.c", "edited\n")
	p.prints("ls -A third/lib; cat third/lib/*", lines("lib.c", "edited"))
}

func TestWritesAreThrownAway(t *testing.T) {
	p := newProject(t, ".gitignore", "/build\n")
	p.Write("build/out", "built\n")
	p.home.Write(".cache/go-build/entry", "cached\n")
	scratch := filepath.Join(t.TempDir(), "scratch")
	const files = `README build/out ~/.cache/go-build/entry`
	p.prints(`for f in `+files+`; do echo changed >$f; done; cat `+files+`
		rm -r build; mkdir -p "`+scratch+`"; echo >new; echo >~/new; echo >/tmp/new`, lines("changed", "changed", "changed"))
	p.prints("cat "+files+"; test ! -e new; test ! -e ~/new; test ! -e /tmp/new", lines("A project.", "built", "cached"))
	testenv.Equal(t, "on disk", read(t, p.Dir, "build/out")+read(t, p.home.Dir, ".cache/go-build/entry")+p.Git("status", "--short"), lines("built", "cached"))
	for _, path := range []string{scratch, filepath.Join(p.home.Dir, "new")} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s reached the disk", path)
		}
	}
}

func TestScriptsThatRunAtOnceKeepTheirOwnTrees(t *testing.T) {
	p := newProject(t, "side", "base")
	p.Write("side", "work")
	s := p.open()
	results := make(chan string)
	for i := range 6 {
		go func() {
			side := []string{"base", "work"}[i%2]
			result, err := s.Run(t.Context(), []string{p.snapshot.Base, p.snapshot.Work}[i%2], "cat side; sleep 0.1; cat side")
			if err != nil {
				result = sandbox.Result{Output: err.Error()}
			}
			results <- strings.ReplaceAll(result.Output, side, "its own ")
		}()
	}
	for range 6 {
		testenv.Equal(t, "side", <-results, "its own its own ")
	}
}

func TestAHalfWrittenCopyIsMadeAgainAndAnOldOneIsRemoved(t *testing.T) {
	p, other := newProject(t), newProject(t)
	p.prints("cat README", "A project.\n")
	copies, _ := filepath.Glob(filepath.Join(p.home.Dir, ".cache/mirror-mcp/sandbox/*-0"))
	must(t, os.Remove(filepath.Join(copies[0], "tree")))
	must(t, os.Rename(filepath.Join(copies[0], "files/README"), filepath.Join(copies[0], "files/stale")))
	p.prints("ls", "README\n")

	must(t, os.Chtimes(copies[0], time.Time{}, time.Now().AddDate(0, 0, -8)))
	other.Environ = p.Environ
	other.prints("ls", "README\n")
	if _, err := os.Stat(copies[0]); err == nil {
		t.Error("a copy that was last used 8 days ago is still there")
	}
}
