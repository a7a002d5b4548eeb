package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/repo"
)

// folders are the toolchains and their caches. Each is where its variable says, else at its place in the home folder.
// Where settings or credentials lie beside them, only the parts are shown.
var folders = []struct{ variable, place, parts string }{
	{variable: "GOROOT"},
	{variable: "GOMODCACHE"},
	{"GOPATH", "go", "bin pkg/mod pkg/sumdb"},
	{"GOCACHE", ".cache/go-build", ""},
	{"CARGO_HOME", ".cargo", "bin registry git"},
	{"RUSTUP_HOME", ".rustup", ""},
	{"PYENV_ROOT", ".pyenv", "bin libexec plugins pyenv.d shims version versions"},
	{variable: "VIRTUAL_ENV"},
	{variable: "CONDA_PREFIX"},
	{"UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", ""},
	{"", ".cache", "pypoetry/virtualenvs node/corepack"},
	{"", ".local", "lib"},
	{"NVM_DIR", ".nvm", "versions"},
	{"VOLTA_HOME", ".volta", "bin tools"},
	{variable: "JAVA_HOME"},
	{"", ".m2", "repository wrapper"},
	{"GRADLE_USER_HOME", ".gradle", "caches wrapper jdks"},
	{"SDKMAN_DIR", ".sdkman", "candidates"},
	{"RBENV_ROOT", ".rbenv", "bin libexec shims version versions"},
	{variable: "GEM_HOME"},
	{"ASDF_DATA_DIR", ".asdf", "bin lib installs plugins shims"},
	{"MISE_DATA_DIR", ".local/share/mise", "installs shims"},
	{"NUGET_PACKAGES", ".nuget/packages", ""},
}

// settings are the toolchains' variables that name no folder. One that may hold a proxy's password is not among them.
var settings = strings.Fields("GOFLAGS GOTOOLCHAIN GOEXPERIMENT CGO_ENABLED RUSTUP_TOOLCHAIN PYENV_VERSION RBENV_VERSION")

// credentials are where toolchains keep passwords inside their own folders.
var credentials = strings.Fields(`credentials credentials.toml config.toml .npmrc etc/npmrc lib/node_modules/npm/npmrc pip.conf .condarc condarc
	.env conda-meta/state etc/conda conf/settings.xml cache/vcs pkg/mod/cache/vcs`)

// names are the programs that a script's writer is told of. Each has what marks the folder above its own as its installation.
var names = []struct{ name, mark string }{
	{"bash", ""}, {"git", ""}, {"make", ""}, {"cmake", "share/cmake*"}, {"gcc", "lib/gcc"}, {"g++", "lib/gcc"}, {"clang", "lib/clang"},
	{"go", "pkg/tool"}, {"cargo", "lib/rustlib"}, {"rustc", "lib/rustlib"},
	{"python3", pythonMark}, {"python", pythonMark}, {"pytest", ""}, {"uv", ""},
	{"node", "include/node"}, {"npm", "lib/npm.js"}, {"pnpm", "dist/pnpm.*"}, {"yarn", "lib/cli.js"}, {"bun", ""}, {"deno", ""},
	{"java", "lib/modules"}, {"javac", "lib/modules"}, {"mvn", "boot/plexus*"}, {"gradle", "lib/gradle-*"},
	{"ruby", "lib/ruby"}, {"php", "lib/php"}, {"perl", "lib/perl5"}, {"sqlite3", ""}, {"jq", ""}, {"curl", ""},
}

const pythonMark = "lib/python3*/os.py"

// A program is one of names, as PATH finds it.
type program struct{ name, path, mark string }

func (s *Sandbox) programs() (found []program) {
	for _, n := range names {
		if paths := onPath(n.name, s.Environ, s.foreign); paths != nil {
			found = append(found, program{n.name, paths[0], n.mark})
		}
	}
	return found
}

// toolchains returns the mounts of the user's toolchains and their caches, and of the Pythons that the project's environments were made from.
func (s *Sandbox) toolchains(ignored []string) (mounts []mount) {
	environ := s.environ()
	for _, f := range folders {
		places := filepath.SplitList(environ.Get(f.variable))
		if len(places) == 0 && f.place != "" {
			places = []string{filepath.Join(s.home, f.place)}
		}
		for _, folder := range places {
			if filepath.IsAbs(folder) && !repo.Holds(s.folder, folder) { // A link in the project is its author's.
				mounts = append(mounts, s.toolchain(folder, strings.Split(f.parts, " ")...)...)
			}
		}
	}
	for _, p := range s.programs() {
		mounts = slices.Concat(mounts, s.installation(p.path, p.mark), show(p.path, readOnly))
	}
	for _, folder := range s.virtualEnvironments(ignored) {
		mounts = append(mounts, s.installation(filepath.Join(folder, "bin", "python"), pythonMark)...)
	}
	return mounts
}

// installation returns the mounts of the folder above a program's own, if that has its mark.
func (s *Sandbox) installation(program, mark string) []mount {
	folder := filepath.Dir(filepath.Dir(repo.Resolve(program)))
	shared := []string{"/usr", "/usr/local", filepath.Join(s.home, ".local")}
	if marks, _ := fs.Glob(os.DirFS(folder), mark); mark == "" || marks == nil || slices.Contains(shared, folder) {
		return nil
	}
	return s.toolchain(folder, "")
}

// toolchain returns the mounts of a folder's parts, less its credentials.
func (s *Sandbox) toolchain(folder string, parts ...string) (mounts []mount) {
	if !exists(folder) {
		return nil
	}
	for _, part := range parts {
		if path := filepath.Join(folder, part); !repo.Holds(repo.Resolve(path), s.home) {
			mounts = append(mounts, show(path, overlay)...)
		}
	}
	for _, name := range credentials {
		mounts = append(mounts, hide(filepath.Join(folder, name))...)
	}
	return mounts
}

// environ returns a script's variables: PATH, the toolchains' own, and ours.
func (s *Sandbox) environ() proc.Environ {
	var user proc.Environ
	if cache := s.Environ.Get("XDG_CACHE_HOME"); cache != "" {
		user = append(user, "GOCACHE="+filepath.Join(cache, "go-build"))
	}
	saved, _ := os.ReadFile(filepath.Join(cmp.Or(s.Environ.Get("XDG_CONFIG_HOME"), filepath.Join(s.home, ".config")), "go", "env")) // What go env -w set.
	user = slices.Concat(user, strings.Split(string(saved), "\n"), s.Environ)
	passed := append([]string{"PATH"}, settings...)
	for _, f := range folders {
		passed = append(passed, f.variable)
	}
	environ := proc.Environ{"HOME=" + s.home, "USER=sandbox", "LANG=C.UTF-8", "NO_COLOR=1", "GOPROXY=off", "CARGO_NET_OFFLINE=true", "UV_OFFLINE=1", "UV_NO_SYNC=1", "npm_config_offline=true"}
	for _, name := range passed {
		if value := user.Get(name); name != "" && value != "" {
			environ = append(environ, name+"="+value)
		}
	}
	return environ
}
