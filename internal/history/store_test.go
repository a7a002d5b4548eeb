package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/finding"
	"github.com/toby/mirror-mcp/internal/history"
	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Later releases must open this file. Do not write it again.
func TestAFileOfVersion1Opens(t *testing.T) {
	p, stored := newProject(t), read(t, "testdata/version1.tsv")
	for _, saved := range []string{stored, "\ufeff" + strings.ReplaceAll(stored, "\n", "\r\n"), strings.TrimSpace(stored)} {
		p.Write(".git/mirror-mcp/findings.tsv", saved)
		p.lists("Below zero open stock.py:3; Two fixed other.py:1; Logs dismissed stock.py:2", "--all")
	}
	testenv.Contains(t, p.run("findings", "show", p.findings().Findings[0].ID).Stdout, "exit 42", "took 2 of 1")
	got := p.review(model{raises: raises("Logs", "stock.py", "log(stock)")})
	got.shows(t, "Below zero open stock.py:3; Logs dismissed")
	testenv.Equal(t, "reason", got.Closed[0].Reason, "It is meant:\n\t« see the log »")
}

func TestAFileThatIsDamagedOrNewerIsLeftAsItIs(t *testing.T) {
	p := newProject(t)
	id := p.raise()
	whole := read(t, p.file())
	heading, _, _ := strings.Cut(whole, "\n")
	for content, cause := range map[string]string{
		"": "damaged", "\x00\xff{": "damaged", heading + "\n": "damaged", whole[:len(whole)-9]: "damaged", whole + "more\n": "damaged",
		strings.Replace(whole, "high", "hige", 1): "damaged", "mirror-mcp findings 2 with more to say\n": "newer",
	} {
		p.Write(".git/mirror-mcp/findings.tsv", content)
		got := p.review(model{raises: negative})
		got.shows(t, "Negative  stock.py:3")
		testenv.Contains(t, got.Warnings(), cause, p.file())
		for _, args := range [][]string{{"findings"}, {"findings", "dismiss", id, "No."}} {
			out := p.run(args...)
			testenv.Equal(t, "status", out.Status, 1)
			testenv.Contains(t, out.Stderr, cause, p.file())
		}
		testenv.Equal(t, "file", read(t, p.file()), content)
	}
}

func TestAHistoryThatCannotBeWrittenCostsAWarning(t *testing.T) {
	p := newProject(t)
	id := p.raise()
	p.Write(".git/mirror-mcp/findings.new/in the way", "") // Permissions do not stop root.
	got := p.review(model{raises: raises("Logs", "stock.py", "log(stock)")})
	got.shows(t, "Logs  stock.py:2; Negative open stock.py:3")
	testenv.Contains(t, got.Warnings(), "cannot be written", "--history")
	out := p.run("findings", "dismiss", id, "No.")
	testenv.Equal(t, "status", out.Status, 1)
	testenv.Contains(t, out.Stderr, "give the user this same command")
}

func TestWhereTheHistoryIsKept(t *testing.T) {
	p := newProject(t)
	testenv.Equal(t, "id when off", p.raise("--history", "off"), "")
	worksheet := p.run("reflect", "Q", "--strategy=review", "--diff=HEAD", "--json").Outcome()
	testenv.Equal(t, "source", worksheet.Metadata.Source, "guided")

	id := p.raise("--history", "kept here")
	p.dismiss(id, "--history", "kept here")
	p.lists("Negative dismissed stock.py:3", "--all", "--history", "kept here")
	testenv.Equal(t, "status", p.Git("status", "--porcelain"), "M stock.py")
	testenv.Equal(t, "git's folder has one", exists(filepath.Dir(p.file())), false)

	outside := p.at(t.TempDir())
	outside.Write("stock.py", faulty)
	testenv.Equal(t, "id outside a repository", outside.raise("stock.py"), "")
	testenv.Contains(t, outside.run("findings").Stderr, "there is no history here")
	outside.raise("stock.py", "--history", "kept")
	outside.Write("stock.py", "\n"+faulty)
	outside.lists("Negative open stock.py:4", "--history", "kept")
	outside.review(model{stands: "no"}, "stock.py", "--history", "kept").shows(t, "Negative fixed")
}

func TestOverHTTPItIsOffUnlessAFolderIsGiven(t *testing.T) {
	p := newProject(t)
	for where, want := range map[string]string{"": "Negative  stock.py:3", t.TempDir(): "Negative new stock.py:3"} {
		host := &scripted.Host{Version: scripted.Newer, Sample: func(s scripted.Sampling) any { return scripted.Says(model{raises: negative}.reply(s.Text())) }}
		host.HTTP(testenv.Listen(t, p.program("serve", "--http=127.0.0.1:0", "--root", p.Dir, "--history", where)), "")
		testenv.Equal(t, "result", states(host.Reflect(t.Context(), scripted.Object{"question": "Q", "strategy": "review", "diff": "HEAD"})), want)
	}
}

func TestAReasonAndAFindingStayText(t *testing.T) {
	p := newProject(t)
	const odd = "-a\tb\\n\x1b[2J.py"
	p.Write(odd, faulty)
	id := p.review(model{raises: raises("T\x1b[31m\nforged", odd, "return stock - n")}, "./"+odd).Findings[0].ID
	testenv.Equal(t, "file", p.findings().Findings[0].File, odd)
	for _, reason := range []string{"--help", "--history=elsewhere", "a, b\x1b]0;title\a\n$(c)"} {
		shown := p.run("findings", "dismiss", id, reason).Stdout + p.run("findings", "--all").Stdout
		testenv.Equal(t, "lines", strings.Count(shown, "\n"), 2)
		testenv.Lacks(t, shown+p.run("findings", "show", id).Stdout+p.run("findings", "--all", "--json").Stdout, "\x1b")
		testenv.Equal(t, "reason", p.review(model{raises: raises("T\x1b[31m\nforged", odd, "return stock - n")}, "./"+odd).Closed[0].Reason, reason)
	}
}

func TestWrongCommandsSayWhatToDo(t *testing.T) {
	p := newProject(t)
	for _, c := range []struct {
		args, says string
		status     int
	}{
		{"show|../x", "no finding has the id", 1},
		{"reopen|12345678", "no finding has the id", 1},
		{"dismiss|12345678|No.", "no finding has the id", 1},
		{"dismiss|12345678", "<reason>", 2},
		{"dismiss|12345678| ", "needs a reason", 2},
		{"dismiss|12345678|--history|kept|No.", "any flag after it", 2},
		{"--history|off", "the history is off", 2},
		{"--history|stock.py", "is a file", 2},
	} {
		out := p.run(append([]string{"findings"}, strings.Split(c.args, "|")...)...)
		testenv.Equal(t, c.args, out.Status, c.status)
		testenv.Contains(t, out.Stderr, c.says)
	}
	testenv.Equal(t, "created", exists(filepath.Dir(p.file())), false)
}

// open returns the project's history, and a way to store findings in it with no model.
func (p project) open() (*history.History, func(title string, n, size int) []finding.Finding) {
	work, err := material.Workspace{Root: p.Dir, Environ: p.environ()}.Read(p.t.Context(), material.Request{Diff: "HEAD", Use: material.ForReview, Limit: 1 << 20})
	if err != nil {
		p.t.Fatal(err)
	}
	h, _ := history.Setting{InRepository: true}.Open(p.t.Context(), work.Repo, work.Root)
	return h, func(title string, n, size int) (findings []finding.Finding) {
		for i := range n {
			findings = append(findings, finding.Finding{Title: fmt.Sprint(title, i), Detail: strings.Repeat("x", size), File: "caller.py", Line: 1, Quote: "take(1, 2)", RaisedBy: 1})
		}
		if findings, err = h.Review(p.t.Context(), work).Remember(history.Outcome{Open: findings}); err != nil {
			p.t.Fatal(err)
		}
		return findings
	}
}

func TestOldClosedFindingsGoFirstThenDismissalsAndOpenOnesNever(t *testing.T) {
	p := newProject(t)
	h, store := p.open()
	const size = history.MaxClosedBytes * 2 / 7 // Three fit.
	all := store("", 12, size)
	closed := func() string {
		var titles []string
		for _, f := range p.findings("--all").Findings {
			if f.State != finding.Open {
				titles = append(titles, f.Title)
			}
		}
		return strings.Join(titles, " ")
	}
	p.dismiss(all[0].ID)
	for _, f := range all[1:4] {
		f.State = finding.Fixed
		testenv.Equal(t, "error", h.Update(t.Context(), f), nil)
	}
	testenv.Equal(t, "closed", closed(), "3 2 0")
	for _, f := range all[4:7] {
		p.dismiss(f.ID)
	}
	testenv.Equal(t, "closed", closed(), "6 5 4")
	testenv.Equal(t, "open", len(p.findings().Findings), 5)
}
