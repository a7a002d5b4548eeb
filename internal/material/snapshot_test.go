package material_test

import (
	"compress/zlib"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// filesIn returns each file under a folder, with its content.
func filesIn(folder string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			files[path] = string(data)
		}
		return nil
	})
	return files
}

// objectsIn returns the text of all that our object folders hold.
func objectsIn(cache string) (all string) {
	for _, data := range filesIn(cache) {
		if object, err := zlib.NewReader(strings.NewReader(data)); err == nil {
			inflated, _ := io.ReadAll(object)
			data = string(inflated)
		}
		all += data
	}
	return all
}

func TestASnapshotIsPrivateAndLeavesTheRepositoryAsItWas(t *testing.T) {
	repo, cache := branched(t), t.TempDir()
	repo.Write(".env", hidden, "ignored.log", hidden, "huge.txt", strings.Repeat(hidden+"\n", 700_000), "key.txt", "-----BEGIN PRIVATE"+" KEY-----\n"+strings.Repeat(hidden, 9))
	repo.Write(".git/hooks/post-index-change", "#!/bin/sh\necho >ran\n").Git("config", "core.splitIndex", "true")
	before := filesIn(repo.Dir)
	s := serve(t, "XDG_CACHE_HOME="+cache, "--root", repo.Dir)
	s.concludes("holds", "diff", "main...feature")
	testenv.Equal(t, "files kept for a review of commits", len(filesIn(cache)), 0)

	s.concludes("uncertain", "diff", "HEAD")
	s.concludes("holds", "diff", "staged")
	testenv.Equal(t, "the repository is as it was", maps.Equal(filesIn(repo.Dir), before), true)
	testenv.Contains(t, objectsIn(cache), "edited\n")
	testenv.Lacks(t, objectsIn(cache), hidden)
	if info, _ := os.Stat(filepath.Join(cache, "mirror-mcp", "snapshots")); runtime.GOOS != "windows" {
		testenv.Equal(t, "mode", info.Mode().Perm(), 0o700)
	}

	old := time.Now().AddDate(0, 0, -8)
	for path := range filesIn(cache) {
		_ = os.Chtimes(path, old, old)
	}
	repo.Write("src/b.go", "again\n")
	s.concludes("uncertain", "diff", "HEAD")
	testenv.Lacks(t, objectsIn(cache), "edited\n")
}

func TestWithNowhereToWriteTheErrorSaysSoBeforeAnyCall(t *testing.T) {
	repo, temporary := branched(t), t.TempDir()
	file := "=" + filepath.Join(repo.Dir, "a.go")
	serve(t, "XDG_CACHE_HOME"+file, "TMPDIR="+temporary, "--root", repo.Dir).concludes("holds", "diff", "HEAD")
	testenv.Contains(t, objectsIn(temporary), "edited\n")
	serve(t, "XDG_CACHE_HOME"+file, "TMPDIR"+file, "--root", repo.Dir).refuses("set XDG_CACHE_HOME", "diff", "HEAD")
	got, _ := serve(t, "XDG_CACHE_HOME"+file, "TMPDIR"+file, "--root", repo.Dir).ask("files", "a.go", "strategy", "review")
	testenv.Contains(t, got.Verdict+got.Warnings(), "holds", "nothing outside the work can be looked up")
}

func TestAnEditBetweenRoundTripsChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		work object
		// gone is set if the second round trip finds no snapshot, as on another replica.
		gone       bool
		edit, want string
	}{
		"a diff":               {object{"diff": "HEAD"}, false, "a.go src/b.go", ""},
		"named files":          {object{"files": "src"}, false, "a.go src/b.go src/new.go", ""},
		"beside an ignored":    {object{"files": "ignored.log"}, false, "a.go", ""},
		"an ignored file":      {object{"files": "ignored.log"}, false, "ignored.log", "ignored.log is not as it was"},
		"gone, and unchanged":  {object{"diff": "HEAD"}, true, "", ""},
		"gone, and changed":    {object{"diff": "HEAD"}, true, "src/b.go", "src/b.go is not as it was"},
		"gone, and looked for": {object{"files": "src/b.go"}, true, "a.go", "the project is not as it was"},
	} {
		t.Run(name, func(t *testing.T) {
			repo, cache := branched(t), t.TempDir()
			host := &scripted.Host{Version: scripted.Newer, Sample: func(s scripted.Sampling) any {
				testenv.Lacks(t, s.Text(), "meanwhile")
				if strings.Contains(s.Text(), "one\ntwo") {
					return scripted.Says(`{"findings": []}`)
				}
				for file := range strings.FieldsSeq(c.edit) {
					repo.Write(file, "meanwhile\n")
				}
				if c.gone {
					_ = os.RemoveAll(cache)
				}
				return scripted.Says("NEED: a.go")
			}}
			testenv.Serve(t, host, "XDG_CACHE_HOME="+cache, "--root", repo.Dir, "--reviewers=1")
			c.work["question"], c.work["strategy"] = "Q", "review"
			got := host.Reflect(t.Context(), c.work)
			testenv.Contains(t, got.Failure(), c.want)
			testenv.Equal(t, "holds", got.Verdict == "holds", c.want == "")
		})
	}
}

func TestANamedFileIsSentAsItLiesOnDisk(t *testing.T) {
	repo := testenv.NewRepo(t).Write(".gitattributes", "* text\n", "a.go", "one\r\ntwo\r\n")
	testenv.Contains(t, serve(t, "--root", repo.Dir).concludes("holds", "files", "a.go"), ">\none\r\ntwo\r\n")
}

func TestAnEditInTheSameInstantAsTheIndexIsSeen(t *testing.T) {
	repo, then := testenv.NewRepo(t), time.Unix(1e9, 0)
	repo.Git("config", "core.trustctime", "false")
	for _, content := range []string{"one\n", "two\n"} {
		_ = os.Chtimes(filepath.Join(repo.Write("a.go", content).Dir, "a.go"), then, then)
		if content == "one\n" {
			_ = os.Chtimes(filepath.Join(repo.Commit("first").Dir, ".git/index"), then, then)
		}
	}
	testenv.Contains(t, serve(t, "--root", repo.Dir).reads("a.go", "diff", "HEAD"), "+two")
}

func TestANewFileIsReadAsItLiesWhateverFilterItWouldGet(t *testing.T) {
	repo := testenv.NewRepo(t).Write(".gitattributes", "*.yml filter=crypt\n*.ps1 working-tree-encoding=UTF-16\n").Commit("first")
	repo.Git("config", "filter.crypt.clean", "absent-program")
	repo.Git("config", "filter.crypt.required", "true")
	repo.Write("deploy.yml", "run: it\n", "a.ps1", "Get-It\n", "git~1/b.py", "odd()\n")
	testenv.Contains(t, serve(t, "--root", repo.Dir).concludes("holds", "diff", "HEAD"), "+run: it\n", "+Get-It\n", "+odd()\n")
}
