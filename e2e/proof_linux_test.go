//go:build e2e

package e2e

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

// A planted fault is one line of a real project, whose script reaches it only through what the toolchain installed.
type planted struct {
	files map[string]string
	// install is run in the project, with a proxy of Go modules in the home folder.
	install            string
	file, right, wrong string
	script, toldOf     string
}

var plantedFaults = map[string]planted{
	"go": {
		files: map[string]string{
			"go.mod":   "module example.com/shop\n\ngo 1.22\n\nrequire example.com/money v1.0.0\n",
			"total.go": "package shop\n\nimport \"example.com/money\"\n\nfunc Total(n int) int { return money.Cents(n) }\n",
		},
		install: `GOPROXY=file://$HOME/proxy GOSUMDB=off GOFLAGS=-modcacherw go mod tidy; rm -r ~/proxy; go build ./... runtime`,
		file:    "total.go", right: "money.Cents(n)", wrong: "money.Cents(n - 1)", toldOf: " go",
		script: `mkdir try; echo 'package main; import "example.com/shop"; func main() { println(shop.Total(3)) }' >try/main.go; got=$(go run ./try 2>&1)`,
	},
	"python": {
		files: map[string]string{
			".gitignore":           ".venv\n__pycache__\n_rate.py\n",
			"pyproject.toml":       "[build-system]\nrequires = []\nbuild-backend = \"backend\"\nbackend-path = [\".\"]\n",
			"backend.py":           editableBackend,
			"src/shop/__init__.py": "from ._rate import CENTS\n\n\ndef total(n):\n    return n * CENTS\n",
		},
		install: `python3 -m venv .venv; .venv/bin/pip install -q --no-index --disable-pip-version-check -e .; .venv/bin/python -c 'import shop'`,
		file:    "src/shop/__init__.py", right: "n * CENTS", wrong: "(n - 1) * CENTS", toldOf: ".venv/bin/python",
		script: `got=$(.venv/bin/python -c 'import shop; print(shop.total(3))')`,
	},
	"node": {
		files: map[string]string{
			".gitignore":                  "node_modules\n",
			"package.json":                `{"private": true, "workspaces": ["packages/*"]}`,
			"packages/money/package.json": `{"name": "@shop/money", "version": "1.0.0"}`,
			"packages/money/index.js":     "exports.cents = (n) => n * 100;\n",
			"packages/till/package.json":  `{"name": "@shop/till", "version": "1.0.0", "dependencies": {"@shop/money": "1.0.0"}, "scripts": {"total": "node ."}}`,
			"packages/till/index.js":      "console.log(String(require('@shop/money').cents(3)));\n",
		},
		install: `npm install --offline --no-audit --no-fund --no-update-notifier; test -L node_modules/@shop/money`,
		file:    "packages/money/index.js", right: "n * 100", wrong: "(n - 1) * 100", toldOf: "node_modules",
		script: `got=$(npm run --silent total --workspace @shop/till)`,
	},
}

// editableBackend spares pip a download. Like the usual ones, it generates a file, and installs the project's absolute path.
const editableBackend = `import os, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    open("src/shop/_rate.py", "w").write("CENTS = 100\n")
    with zipfile.ZipFile(folder + "/shop-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("shop.pth", os.path.abspath("src"))
        wheel.writestr("shop-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shop\nVersion: 1\n")
        wheel.writestr("shop-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("shop-1.dist-info/RECORD", "")
    return "shop-1-py3-none-any.whl"
`

func TestAPlantedFaultIsProvedInRealProjects(t *testing.T) {
	testenv.Bubblewrap(t)
	for _, asRoot := range []bool{true, false} {
		for language, fault := range plantedFaults {
			t.Run(map[bool]string{true: "as root/", false: "as another user/"}[asRoot]+language, func(t *testing.T) {
				api := testenv.Endpoint(t, fault.model)
				u := newUser(t, asRoot, fault.files)
				u.run(fault.install + "; git init -q; git add .; git -c user.name=Test -c user.email=test@example.com commit -qm Start")
				write(t, u.project, fault.file, strings.Replace(read(u.project, fault.file), fault.right, fault.wrong, 1))

				got := outcome(u.run("~/mirror-mcp review --reproduce --reviewers=1 --format=json --model=openai/m --base-url=" + api.URL))
				if len(got.Findings) != 1 || got.Findings[0].Reproduction == nil {
					t.Fatalf("no script was run: %+v", got)
				}
				run := got.Findings[0].Reproduction
				testenv.Equal(t, "run", [3]string{run.After, run.Before, run.Output}, [3]string{"fails", "passes", "sandbox wants 300, got 200\n"})
				_, told, _ := strings.Cut(api.Requests()[2].Prompt(), "<sandbox")
				testenv.Contains(t, told, fault.toldOf)
				testenv.Equal(t, "on disk", u.run("git status --short"), " M "+fault.file+"\n")
			})
		}
	}
}

func (p planted) model(w http.ResponseWriter, r scripted.Request) {
	reply := toJSON(object{"findings": []object{{"title": "One item is free", "severity": "high", "file": p.file, "quote": p.wrong}}})
	if strings.Contains(r.Prompt(), "SCRIPT:") {
		reply = "SCRIPT:\n```sh\n" + p.script + "\n" + `echo "$(id -un) wants 300, got $got"; case $got in 300) exit 0;; 200) exit 42;; *) exit 1;; esac` + "\n```"
	} else if strings.Contains(r.Prompt(), "STANDS:") {
		reply = "STANDS: yes"
	}
	scripted.Chats(reply)(w, r)
}

// A user has a home folder, with the program and a project in it.
type user struct {
	home, project string
	// become is the command that runs another as this user.
	become []string
	t      *testing.T
}

const nobody = 65534

func newUser(t *testing.T, root bool, files map[string]string) user {
	u := user{home: must(os.MkdirTemp("", "home")), become: []string{"env"}, t: t}
	t.Cleanup(func() { _ = os.RemoveAll(u.home) })
	u.project = filepath.Join(u.home, "shop")
	for name, content := range files {
		write(t, u.project, name, content)
	}
	writeModule(t, filepath.Join(u.home, "proxy/example.com/money/@v"))
	output(t, command(t, nil, "cp", binary, u.home))
	switch isRoot := os.Getuid() == 0; {
	case root && !isRoot:
		u.become = []string{"unshare", "--map-root-user"}
	case !root && isRoot:
		u.become = slices.Concat(withToolsOpen(), []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"})
		if err := filepath.WalkDir(u.home, func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, nobody, nobody) }); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Equal(t, "is root", u.run("id -u") == "0\n", root)
	return u
}

// withToolsOpen returns a command for whose child root's home folder has only the toolchains on PATH, and is open to all.
func withToolsOpen() []string {
	home := must(os.UserHomeDir())
	words := []string{"bwrap", "--cap-add", "ALL", "--dev-bind", "/", "/", "--perms", "0755", "--tmpfs", home}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if above := filepath.Dir(folder); strings.HasPrefix(above, home+"/") && filepath.Base(folder) == "bin" {
			words = append(words, "--dir", above, "--ro-bind-try", above, above)
		}
	}
	return words
}

func (u user) run(script string) string {
	u.t.Helper()
	cmd := command(u.t, nil, u.become[0], append(u.become[1:], "sh", "-ec", script)...)
	cmd.Dir, cmd.Env = u.project, []string{"HOME=" + u.home, "PATH=" + os.Getenv("PATH")}
	return output(u.t, cmd)
}

// writeModule writes example.com/money as a proxy of Go modules has it.
func writeModule(t *testing.T, folder string) {
	const mod = "module example.com/money\n"
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, content := range map[string]string{"go.mod": mod, "money.go": "package money\n\nfunc Cents(n int) int { return n * 100 }\n"} {
		must(must(w.Create("example.com/money@v1.0.0/" + name)).Write([]byte(content)))
	}
	must(0, w.Close())
	write(t, folder, "v1.0.0.zip", archive.String())
	write(t, folder, "v1.0.0.mod", mod)
	write(t, folder, "v1.0.0.info", `{"Version": "v1.0.0"}`)
}
