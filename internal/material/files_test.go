package material_test

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func project(t *testing.T) testenv.Repo {
	return testenv.NewRepo(t).Write(
		".gitignore", "*.log\nbuild/\n", "a.go", "one\ntwo\r\nthree", "src/b.go", "b\n", "src/deep/c é.go", "c\n", "src/[id].tsx", "id\n",
		"src/go.sum", "sum\n", "src/logo.png", "\x89PNG\x00", "src/run.log", "log\n", "build/out.go", "out\n", ".env.example", "KEY=\n",
	).Commit("first")
}

func TestFilesAreNamedInEveryWay(t *testing.T) {
	repo := project(t)
	s := serve(t, "--root", repo.Dir)
	testenv.Contains(t, s.reads("a.go", "files", "a.go"), "path=\"a.go\">\none\ntwo\r\nthree\n</file-")
	testenv.Contains(t, s.reads("a.go", "files", []string{"a.go:2-9"}), "lines=\"2-3\">\ntwo\r\nthree\n</file-")
	s.reads("a.go src/b.go", "files", `["./a.go", "src/b.go", "a.go"]`)
	s.reads("a.go", "files", filepath.Join(repo.Dir, "a.go"))
	s.reads("src/[id].tsx src/b.go src/deep/c é.go | src/go.sum src/logo.png src/run.log", "files", "src/")
	s.reads("a.go src/b.go src/deep/c é.go", "files", "**/*.go")
	s.reads("src/[id].tsx src/b.go", "files", "src/*.{go,tsx}")
	s.reads("src/[id].tsx", "files", "src/[id].tsx")
	s.reads("src/b.go", "files", "b.go", "directory", "src")
	s.reads("src/run.log src/go.sum .env.example", "files", []string{"src/run.log", "src/go.sum", ".env.example"})
}

func TestABadPathIsNamedBeforeAnyCall(t *testing.T) {
	s := serve(t, "--root", project(t).Dir)
	for path, want := range map[string]string{
		"absent.go": `there is no "absent.go"`, "*.rs": `"*.rs" stands for no file`, "a.go:9-12": "a.go has only 3 lines", "a.go:3-1": "lines count from 1",
		"src/logo.png": "binary", "src:1-2": "not a regular file",
	} {
		s.refuses(want, "files", []string{"a.go", path})
	}
	s.refuses(`check "absent"`, "files", "a.go", "directory", "absent")
}

func TestBytesBecomeText(t *testing.T) {
	repo := testenv.NewRepo(t).Write("marked", "\uFEFFé", "wide", "\xff\xfe\xe9\x00", "latin", "one\ncaf\xe9\n")
	got, sent := serve(t, "--root", repo.Dir).ask("files", ".")
	testenv.Contains(t, sent, "\"marked\">\né\n", "\"wide\">\né\n", "one\ncaf\uFFFD\n")
	testenv.Equal(t, "warnings", got.Warnings(), "latin is not UTF-8 at line 2, so the model saw U+FFFD there; save it as UTF-8")
}

func TestOneShortArgumentCannotRunUpABill(t *testing.T) {
	repo := testenv.NewRepo(t).Write("big", strings.Repeat("A line.\n", 30_000), "huge", strings.Repeat("A line.\n", 600_000))
	for i := range 2001 {
		repo.Write(fmt.Sprintf("many/%04d", i), "x")
	}
	s := serve(t, "--root", repo.Dir)
	s.refuses("--part-size", "files", "big")
	s.refuses("2,000 files", "files", "many")
	s.concludes("uncertain", "files", []string{"huge", "many/0001"})
	testenv.Lacks(t, s.concludes("uncertain", "files", "many"), "many/2000")
	s.reads("huge", "files", "huge:599999-600000")
	serve(t, "--root", repo.Dir, "--part-size=1MB").reads("big", "files", "big")

	got, _ := s.ask("files", "many/1*")
	listed := len(got.Metadata.Read) - 1
	testenv.Equal(t, "the end of a long list", got.Metadata.Read[listed], fmt.Sprintf("and %d more", 1000-listed))
}

func TestWithoutGitFilesStillWork(t *testing.T) {
	repo := project(t)
	t.Setenv("PATH", t.TempDir())
	s := serve(t, "PWD="+repo.Dir)
	s.reads("src/b.go src/deep/c é.go", "files", "src/**/*.go")
	s.refuses("git is not installed", "diff", "HEAD")
	got, _ := s.ask("files", ".")
	testenv.Contains(t, got.Warnings(), ".gitignore was not applied")
	testenv.Lacks(t, strings.Join(got.Metadata.Read, " "), ".git/")
}

func TestWhereTheRootIs(t *testing.T) {
	repo, other := project(t), project(t)
	plugin := repo.In("plugin").Write(".claude-plugin/plugin.json", "{}")
	inSrc, uri := "PWD="+repo.In("src").Dir, (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(other.In("src").Dir), "/")}).String()
	for _, c := range []struct {
		words     []string
		uri, want string
	}{
		{[]string{inSrc, "CLAUDE_PROJECT_DIR=" + other.Dir, "--root", repo.In("src/deep").Dir}, uri, repo.In("src/deep").Dir},
		{[]string{inSrc, "CLAUDE_PROJECT_DIR=" + other.Dir}, uri, other.Dir},
		{[]string{inSrc}, uri, other.In("src").Dir},
		{[]string{inSrc}, "file:///", repo.Dir},
		{[]string{inSrc}, "", repo.Dir},
		{[]string{inSrc, "HOME=" + repo.Dir}, "", repo.In("src").Dir},
		{[]string{"PWD=" + repo.Dir, "HOME=" + repo.Dir, "--root=~"}, "", repo.Dir},
		{[]string{"PWD=" + repo.Dir, "HOME=" + repo.Dir}, "", ""},
		{[]string{"PWD=/"}, "", ""},
		{[]string{"PWD=" + plugin.Dir}, "", ""},
		{[]string{inSrc, "CLAUDE_PLUGIN_ROOT=" + repo.Dir}, "", ""},
		{[]string{inSrc}, "https://example.com/x", repo.Dir},
	} {
		for _, version := range []string{scripted.Older, scripted.Newer} {
			host := &scripted.Host{Version: version, Root: c.uri, Sample: scripted.Always(scripted.Says("Fine.\nNEXT QUESTION: Why?"))}
			testenv.Serve(t, host, c.words...)
			got := host.Reflect(t.Context(), object{"question": "Q", "files": "*.go", "depth": 2})
			testenv.Equal(t, fmt.Sprint(c.words, c.uri, got.Failure()), got.Metadata.Root, c.want)
			testenv.Equal(t, "advice", strings.Contains(got.Failure(), "--root FOLDER"), c.want == "")
		}
	}
}

func TestOnTheCommandLineTheWorkingDirectoryDecides(t *testing.T) {
	repo, other := project(t), project(t)
	repo.Git("worktree", "add", "tree")
	api := testenv.Endpoint(t, scripted.Chats(`{"findings": []}`))
	for _, c := range [][3]string{{repo.Dir, other.Dir, repo.Dir}, {repo.In("src/deep").Dir, repo.In("src").Dir, repo.In("src").Dir}, {repo.In("tree").Dir, repo.Dir, repo.In("tree").Dir}} {
		out := testenv.Run(t, "", "PWD="+c[0], "CLAUDE_PROJECT_DIR="+c[1], "review", ".", "--format=json", "--model=openai/m", "--base-url", api.URL)
		testenv.Equal(t, "root in "+c[0], out.Outcome().Metadata.Root, c[2])
	}
	other.Write("a.go", "edited\n")
	out := testenv.Run(t, "", "PWD="+repo.Dir, "review", "--directory", other.Dir, "--format=json", "--model=openai/m", "--base-url", api.URL)
	testenv.Equal(t, "root of --directory", out.Outcome().Metadata.Root, other.Dir)
}
