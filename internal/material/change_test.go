package material_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/toby/mirror-mcp/internal/testenv"
)

// branched has a commit on main that the branch lacks, and on the branch one file in each state.
func branched(t *testing.T) testenv.Repo {
	repo := project(t)
	repo.Git("branch", "feature")
	repo.Write("later.go", "on main\n").Commit("later")
	repo.Git("checkout", "feature")
	repo.Write("committed.go", "committed\n").Commit("work")
	repo.Write("staged.go", "staged\n").Git("add", "staged.go")
	return repo.Write("src/b.go", "edited\n", "new file.go", "new", "ignored.log", "ignored\n")
}

func TestEachWayToNameAChange(t *testing.T) {
	s := serve(t, "--root", branched(t).Dir)
	testenv.Contains(t, s.reads("new file.go src/b.go staged.go", "diff", "HEAD"), "-b\n+edited\n", "@@ -0,0 +1 @@\n+new\n\\ No newline")
	s.reads("staged.go", "diff", "staged")
	s.reads("committed.go new file.go src/b.go staged.go", "diff", "main")
	s.reads("committed.go later.go", "diff", "main..feature")
	s.reads("committed.go", "diff", "main...")
	s.reads("src/b.go", "diff", "HEAD", "directory", "src")
	s.refuses("there is no change", "diff", "HEAD..HEAD")
	s.refuses("not a unified diff", "diff", "I changed\nthe parser.")
	for _, revision := range []string{"absent", "--output=x", "HEAD:a.go", "main..--stat", "^HEAD"} {
		s.refuses("unknown revision", "diff", revision)
	}
}

func TestRepositoriesAsPeopleKeepThem(t *testing.T) {
	t.Run("no commit yet", func(t *testing.T) {
		repo := testenv.NewRepo(t).Write("a", "a\n", "b", "b\n")
		repo.Git("add", "a")
		s := serve(t, "--root", repo.Dir)
		s.reads("a b", "diff", "HEAD")
		s.reads("a", "diff", "staged")
	})
	t.Run("no repository", func(t *testing.T) {
		serve(t, "--root", t.TempDir()).refuses("not a git repository", "diff", "HEAD")
	})
	t.Run("a subfolder", func(t *testing.T) {
		serve(t, "--root", branched(t).In("src").Dir).reads("b.go", "diff", "main")
	})
	t.Run("a worktree", func(t *testing.T) {
		repo := project(t)
		repo.Git("worktree", "add", "../tree")
		tree := repo.In("../tree").Write("a.go", "elsewhere\n")
		testenv.Contains(t, serve(t, "--root", repo.Dir).reads("a.go", "diff", "HEAD", "directory", tree.Dir), "+elsewhere")
		serve(t, "PWD="+tree.In("src").Dir).reads("a.go", "diff", "HEAD")
		serve(t, "--root", repo.In("src").Dir).refuses("no \"a.go\"", "files", "a.go", "directory", tree.Dir)
	})
	t.Run("a worktree, and another repository, inside the work tree", func(t *testing.T) {
		repo := project(t).Write("a.go", "edited\n")
		repo.Git("worktree", "add", ".claude/worktrees/x")
		s := serve(t, "--root", repo.Dir)
		s.reads("a.go | .claude/worktrees/x", "diff", "HEAD")
		s.concludes("holds", "diff", "HEAD")
		repo.Git("init", "own")
		s.concludes("uncertain", "diff", "HEAD")
	})
	t.Run("a file that becomes a folder, and a folder a link", func(t *testing.T) {
		repo := testenv.NewRepo(t).Write("a", "a\n", "b/c", "c\n").Commit("first")
		for _, name := range []string{"a", "b/c", "b"} {
			repo.Remove(name)
		}
		repo.Write("a/d", "d\n").Link("b", "a")
		serve(t, "--root", repo.Dir).reads("a a/d b b/c", "diff", "HEAD")
	})
	t.Run("a submodule", func(t *testing.T) {
		repo := testenv.NewRepo(t)
		repo.Git("submodule", "add", project(t).Dir, "lib")
		repo.Commit("lib").Write("lib/a.go", "edited\n", "top.go", "top\n")
		s := serve(t, "--root", repo.Dir)
		s.reads("lib/a.go top.go", "diff", "HEAD")
		s.reads("lib/a.go", "diff", "HEAD", "directory", "lib")
		s.reads("lib/src/b.go", "files", "**/b.go")
		testenv.Contains(t, s.concludes("holds", "diff", "HEAD"), "-one\n", "+edited\n")

		repo.In("lib").Git("config", "status.showUntrackedFiles", "no")
		repo.In("lib").Commit("inner").Write("new.go", "new\n", ".env", "KEY=1\n")
		s.reads("lib/new.go top.go | lib lib/.env", "diff", "HEAD")
		repo.Git("add", "lib")
		out := testenv.Run(t, "", "PWD="+repo.Dir, "review", "--diff=staged", "--fail-on=uncertain")
		testenv.Equal(t, "status with only its pointer staged", out.Status, 0)
		testenv.Contains(t, out.Stdout, "lib: a submodule's pointer")
	})
	t.Run("a shallow clone", func(t *testing.T) {
		repo := branched(t)
		repo.Git("clone", "--depth=1", "--no-single-branch", "file://"+filepath.ToSlash(repo.Dir), "../shallow")
		s := serve(t, "--root", repo.In("../shallow").Write("a.go", "edited\n").Dir)
		s.reads("a.go", "diff", "HEAD")
		s.refuses("git fetch --unshallow", "diff", "origin/main")
	})
	t.Run("renames, deletions, CRLF and odd names", func(t *testing.T) {
		repo := project(t)
		repo.Git("mv", "src/deep/c é.go", "src/d è.go")
		repo.Remove("src/b.go")
		repo.Write("a.go", "one\n2\r\nthree", "src/logo.png", "\x00", "src/go.sum", "more\n")
		sent := serve(t, "--root", repo.Dir).reads("a.go src/b.go src/d è.go | src/go.sum src/logo.png", "diff", "HEAD")
		testenv.Contains(t, sent, "-two\r\n+2\r\n", "rename from src/deep/c é.go", "deleted file")
	})
	t.Run("a conflict", func(t *testing.T) {
		repo := project(t)
		blob := repo.Git("rev-parse", "HEAD:a.go")
		repo.Git("update-index", "--add", "--cacheinfo", "100644,"+blob+",z.go")
		repo.Git("stash")
		repo.Write("z.go", "other\n").Commit("other")
		repo.Git("read-tree", "-m", "HEAD~1", "HEAD", "stash")
		serve(t, "--root", repo.Dir).reads("| z.go", "diff", "staged")
	})
}

func TestTheUsersSettingsChangeNothingAndGitRunsNothing(t *testing.T) {
	repo := branched(t)
	_, want := serve(t, "--root", repo.Dir).ask("diff", "main")
	ran := filepath.Join(t.TempDir(), "ran")
	program := "touch '" + filepath.ToSlash(ran) + "'; cat"
	for name, value := range map[string]string{
		"color.ui": "always", "diff.noprefix": "true", "diff.mnemonicPrefix": "true", "diff.context": "0", "diff.suppressBlankEmpty": "true",
		"diff.external": program, "diff.x.textconv": program, "diff.x.command": program, "core.fsmonitor": program, "core.pager": program,
	} {
		repo.Git("config", name, value)
	}
	repo.Write(".git/info/attributes", "* diff=x\n")
	_ = os.Chtimes(filepath.Join(repo.Dir, "a.go"), time.Time{}, time.Unix(1e9, 0)) // Which git diff would note in the index.
	index := func() string {
		data, _ := os.ReadFile(filepath.Join(repo.Dir, ".git/index"))
		return string(data)
	}
	before := index()
	_, got := serve(t, "PATH="+os.Getenv("PATH"), "GIT_EXTERNAL_DIFF="+program, "GIT_DIFF_OPTS=-u0", "GIT_DIR=absent", "--root", repo.Dir).ask("diff", "main")
	testenv.Equal(t, "prompt", got, want)
	_, err := os.Stat(ran)
	testenv.Equal(t, "no program ran, and the index is as it was", os.IsNotExist(err) && index() == before, true)
}

func TestADiffMayBeGivenAsText(t *testing.T) {
	repo := branched(t)
	s := serve(t)
	for _, flag := range []string{"--no-color", "--color=always", "--no-prefix", "--src-prefix=i/"} {
		s.reads("committed.go later.go src/b.go staged.go", "diff", repo.Git("diff", flag, "main"))
	}
	testenv.Contains(t, s.reads("committed.go", "diff", repo.Git("show")), "    work\n")
	const plain = "--- a.sql\t2026-01-01\n+++ a.sql\t2026-01-02\n@@ -1 +1 @@\n--- a comment\n+SELECT 1;\n"
	testenv.Contains(t, s.reads("a.sql gone.txt", "diff", plain+"--- a/gone.txt\r\n+++ /dev/null\r\n@@ -1 +0,0 @@\r\n-x\r\n"), ">\n"+plain+"\n</diff-")
}

func TestAReviewSeesEnclosingFunctionsButNotAWholeDataFile(t *testing.T) {
	var data strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&data, "  %d,\n", i)
	}
	code := "func far() {}\n\nfunc f() {\n" + strings.Repeat("\tstep()\n", 20) + "\treturn 1\n}\n"
	repo := testenv.NewRepo(t).Write("f.go", code, "data.json", data.String()).Commit("first")
	repo.Write("f.go", strings.Replace(code, "return 1", "return 2", 1), "data.json", strings.Replace(data.String(), " 2500,", " -1,", 1))
	_, sent := serve(t, "--root", repo.Dir).ask("diff", "HEAD", "strategy", "review")
	testenv.Contains(t, sent, "\n func f() {\n", "@@ -2301,401 +2301,401 @@\n   2300,\n")
	testenv.Lacks(t, sent, "\n func far", " 2299,")
}

func TestAChangeOfSkippedFilesAloneHasNoVerdict(t *testing.T) {
	got, sent := serve(t, "--root", project(t).Write("src/go.sum", "more\n").Dir).ask("diff", "HEAD", "strategy", "review")
	testenv.Equal(t, "verdict, and what was sent", got.Verdict+got.Failure()+sent, "")
	testenv.Contains(t, got.Reflection, "src/go.sum: a lock file")
}
