package material_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/testenv"
)

func TestALookUpSeesTheVersionThatTheDiffEndsIn(t *testing.T) {
	repo := testenv.NewRepo(t).Write("a.go", "a()\n", "lib/util.go", "helper is committed\n").Commit("first")
	repo.Write("a.go", "helper()\n").Commit("second")
	repo.Write("a.go", "helper(1)\n").Git("add", "--all")
	repo.Write("lib/util.go", "helper is edited\n")
	s := serve(t, "--root", repo.Dir, "--reviewers=1", "--exclude=lib")
	for _, need := range []string{"lib/util.go", "util.go", "`helper()`", "./lib/util.go:1", "@/lib/util", repo.Dir + "/lib/util.go"} {
		for diff, want := range map[string]string{"HEAD~1..HEAD": "committed", "staged": "committed", "HEAD": "edited"} {
			testenv.Contains(t, s.lookUp(need, "diff", diff), "\">\nhelper is "+want+"\n\n</file-")
		}
	}
}

func TestLookingUpAPath(t *testing.T) {
	repo := testenv.NewRepo(t).Write(
		"util.go", "at the top\n", "far/util.go", "far\n", "far/x.go", "far\n", "src/near/x.go", "near\n", "logo.png", "\x00", "a.css", ".btn-red {}\n", "min.js", strings.Repeat("x", 30_000),
		"long.go", strings.Repeat("0123456789\n", 3000),
	).Commit("first").Write("src/a.go", "a()\n")
	s := serve(t, "--root", repo.Dir, "--reviewers=1")
	for need, want := range map[string][]string{
		"util.go":         {"at the top"},
		"x.go":            {"\nnear\n", "Other paths end so too: far/x.go"},
		"src/":            {"a folder, which holds: a.go, near/x.go"},
		"long.go":         {`lines="1-2181"`, "cut at 24 KB, and has 3000 lines"},
		"long.go:10-40":   {`lines="10-40"`},
		"long.go:5000-90": {"has 3000 lines"},
		"logo.png":        {"not shown: binary"},
		"min.js":          {"a line of over 24 KB"},
		"src/a.go":        {"shown this already"},
		"absent.go":       {"not found"},
		"at the":          {"at the top"},
		"btn-":            {".btn-red"},
		"btn-r":           {"not found"},
	} {
		testenv.Contains(t, s.lookUp(need, "diff", "HEAD"), want...)
	}
}

func TestANameGivesItsDefinitionFirstInEachLanguage(t *testing.T) {
	definitions := map[string][]string{
		".go": {"// § adds.\nfunc §(a int) int {\n\treturn a\n}\n", "func (c *Cart) §() {\n\tbody()\n}\n", "type § struct {\n\tn int\n}\n", "const § = 1\n"},
		".py": {"@cache\nasync def §(\n    a,\n):\n\n    return a\n", "class §(Base):\n    pass\n", "§: int = 3\n"},
		".ts": {
			"export async function §<T>(a: T) {\n  body()\n}\n", "export const § = (a) => {\n  body()\n}\n", "export interface § {\n  n: number\n}\n",
			"  §(a: number): void {\n    body()\n  }\n", "  private async §(\n    a: number,\n  ) {\n    body()\n  }\n",
		},
		".rs":   {"pub(crate) fn §<T>(a: T)\nwhere\n    T: Copy,\n{\n    body()\n}\n", "#[derive(Debug)]\npub enum § {\n    A,\n}\n", "macro_rules! § {\n    () => {};\n}\n"},
		".java": {"  public static List<String> §(int a) throws E {\n    body();\n  }\n", "public record §(int a) {\n  int b;\n}\n", "  private final int § = 1;\n"},
	}
	repo, n := testenv.NewRepo(t), 0
	want := map[string]string{}
	for ending, forms := range definitions {
		for _, form := range forms {
			n++
			name := fmt.Sprint("thing", n)
			want[name] = strings.ReplaceAll(form, "§", name)
			repo.Write("z/"+name+ending, "before()\n"+want[name]+"after()\n",
				"a/"+name+ending, strings.ReplaceAll("import §\n// def § is elsewhere\nreturn §(1)\nx = new §(a, b)\n  §(function () {\n  § = 2\nif §(a) {\n", "§", name))
		}
	}
	s := serve(t, "--root", repo.Commit("first").Write("work.go", "work()\n").Dir, "--reviewers=1")
	for name, definition := range want {
		first, rest, _ := strings.Cut(s.lookUp("Owner."+name, "diff", "HEAD"), "</file-")
		testenv.Contains(t, first, ">\n"+definition+"\n")
		testenv.Contains(t, rest, "return "+name+"(1)")
	}
}

func TestANameThatIsEverywhereSaysWhatWasLeftOut(t *testing.T) {
	repo := testenv.NewRepo(t).Write(".gitattributes", "*.go -diff\n", "z/real.go", "common()\n")
	for i := range 30 {
		repo.Write(fmt.Sprintf("a/%d_test.go", i), "common()\n")
	}
	found := serve(t, "--root", repo.Commit("first").Write("work.go", "work()\n").Dir).lookUp("common", "diff", "HEAD")
	testenv.Contains(t, found, "z/real.go", "No definition of it was recognised. Left out: 29 more lines with it, such as a/")
}

func TestOutsideARepositoryALookUpSeesOnlyTheMaterial(t *testing.T) {
	folder := testenv.NewRepo(t).In("../plain").Write("a.go", "helper()\n", "b.go", "func helper() {}\n")
	found := serve(t, "--root", folder.Dir).lookUp("b.go\nNEED: helper", "files", "a.go")
	testenv.Contains(t, found, "b.go: not found")
	testenv.Lacks(t, found, "func helper")
}
