//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

const version = "0.7.0"

// platforms are Go's names, by Node's.
var platforms = map[string]string{
	"linux-x64": "linux_amd64", "linux-arm64": "linux_arm64",
	"darwin-x64": "darwin_amd64", "darwin-arm64": "darwin_arm64",
	"win32-x64": "windows_amd64", "win32-arm64": "windows_arm64",
}

var (
	thisTarget   = runtime.GOOS + "_" + runtime.GOARCH
	thisPlatform = strings.NewReplacer("_", "-", "amd64", "x64").Replace(thisTarget)
)

// A release is a tagged copy of the working tree, built and published to a registry on loopback.
type release struct {
	repository, dist string
	workflow         workflow
	*registry
}

func TestRelease(t *testing.T) {
	r := release{repository: copyOfTree(t), workflow: readWorkflow(t), registry: startRegistry(t)}
	r.dist = filepath.Join(r.repository, "dist")
	r.inRepository(t, "goreleaser", "check")
	r.build(t)
	if !t.Run("publishing", r.testPublishing) {
		return
	}
	t.Run("npx", r.testNpx)
	t.Run("other platforms", r.testOtherPlatforms)
	t.Run("pnpm", r.testPnpm)
	t.Run("shim", r.testShim)
	t.Run("archives", r.testArchives)
	t.Run("go install", r.testGoInstall)
	t.Run("prerelease", r.testPrerelease)
	t.Run("reproducible", r.testReproducible)
}

func copyOfTree(t *testing.T) string {
	folder := t.TempDir()
	output(t, command(t, nil, "sh", "-ec", `
		cd "$1"
		git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$2"
		cd "$2"
		git init -q -b main
		git remote add origin https://github.com/toby/mirror-mcp.git
		git add .
		git -c user.name=test -c user.email=test@example.invalid commit -qm release
		git tag "v$3"`, "sh", testenv.Root(), folder, version))
	return folder
}

func (r release) inRepository(t *testing.T, program string, args ...string) {
	cmd := command(t, nil, program, args...)
	cmd.Dir = r.repository
	output(t, cmd)
}

func (r release) build(t *testing.T) {
	r.inRepository(t, "goreleaser", strings.Fields(r.workflow.input("goreleaser/", "args"))...)
}

// built returns the contents of goreleaser's binary for a target.
func (r release) built(target string) string {
	return read(must(filepath.Glob(filepath.Join(r.dist, "mirror-mcp_"+target+"*", "mirror-mcp*")))[0])
}

// reflects completes a sampled reflection through cmd.
func reflects(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	host := &scripted.Host{Version: scripted.Older, Sample: scripted.Always(scripted.Says("Installed."))}
	stdin := testenv.Attach(t, host, cmd)
	t.Cleanup(func() { _ = stdin.Close() })
	got := host.Reflect(t.Context(), object{"question": "Q"})
	testenv.Equal(t, "reflection", got.Reflection+got.Failure(), "Installed.")
	testenv.Equal(t, "stray lines on stdout", len(host.Received("")), 0)
}

// testPublishing fails the release at each place in turn, and runs all of it again.
func (r release) testPublishing(t *testing.T) {
	hub := newHub(t)
	attempt := func(wantFailed, wantPublic string) string {
		t.Helper()
		failed, log := r.runWorkflow(t, hub, version)
		if got := hub.public(t, version); failed != wantFailed || got != wantPublic {
			t.Fatalf("%q failed and %q is public; want %q and %q\n%s", failed, got, wantFailed, wantPublic, log)
		}
		return log
	}

	r.inspect(func() { r.refuse = "linux-x64" })
	testenv.Contains(t, attempt("npm", ""), "linux-x64 was not published")
	r.inspect(func() {
		testenv.Equal(t, "published before the failure", len(r.published), 3)
		looks := 0
		r.refuse, r.scanning, r.onHidden = "", "darwin-x64", func() {
			if len(r.published) >= len(platforms) {
				looks++
			}
			if looks == 2 {
				r.scanning, r.published = "", append(r.published, "the scan ends")
			}
		}
	})
	hub.refuse(t, "upload", "publish")
	testenv.Contains(t, attempt("github registry", ""), "darwin-arm64@"+version+" is published already", "darwin-x64@"+version+" was sent already")
	hub.refuse(t, "push")
	attempt("homebrew", "release registry")
	hub.refuse(t)
	attempt("", "release cask registry")
	attempt("", "release cask registry")

	r.inspect(func() {
		testenv.Equal(t, "after the platforms", fmt.Sprint(r.published[len(platforms):]), "[the scan ends mirror-mcp]")
	})
	testenv.Equal(t, "files of the release", len(must(os.ReadDir(hub.path("v"+version, "files")))), len(platforms)+1)
	testenv.Equal(t, "commits to the tap", hub.tap(t, "rev-list", "--count", "--all"), "1\n")
	testenv.Equal(t, "cask", hub.tap(t, "show", "HEAD:Casks/mirror-mcp.rb"), read(r.dist, "homebrew/Casks/mirror-mcp.rb"))
	testenv.Equal(t, "versions in server.json", strings.Count(read(hub.path("v"+version+".json")), `"`+version+`"`), 2)

	write(t, hub.path("v"+version, "files"), "checksums.txt", "of another build")
	attempt("github", "release cask registry")
}

func (r release) testNpx(t *testing.T) {
	reflects(t, r.command(t, "npx", "mirror-mcp@latest"))
	r.inspect(func() {
		shim, native := r.fetched["mirror-mcp-"+version+".tgz"], r.fetched[thisPlatform+"-"+version+".tgz"]
		t.Logf("downloaded %d + %d bytes; the binary has %d", shim, native, len(r.built(thisTarget)))
		if len(r.fetched) != 2 || shim == 0 || native == 0 || shim+native > 6.5e6 || len(r.built(thisTarget)) > 16e6 {
			t.Errorf("want two packages within 6.5 MB, and a binary within 16; fetched %v", r.fetched)
		}
	})
}

func (r release) testOtherPlatforms(t *testing.T) {
	for platform, target := range platforms {
		system, cpu, _ := strings.Cut(platform, "-")
		install := r.command(t, "npm", "install", "--prefix=.", "--os", system, "--cpu", cpu, "mirror-mcp")
		output(t, install)
		found := must(filepath.Glob(filepath.Join(install.Dir, "node_modules/@mirror-mcp/*/bin/*")))
		if len(found) != 1 || read(found[0]) != r.built(target) || strings.HasSuffix(found[0], ".exe") != (system == "win32") {
			t.Errorf("%s: got %v", platform, found)
		}
	}
}

func (r release) testPnpm(t *testing.T) {
	install := r.command(t, "pnpm", "add", "mirror-mcp@"+version)
	output(t, install)
	reflects(t, r.command(t, filepath.Join(install.Dir, "node_modules/.bin/mirror-mcp")))
}

func (r release) testArchives(t *testing.T) {
	checksums, cask := read(r.dist, "checksums.txt"), filepath.Join(r.dist, "homebrew/Casks/mirror-mcp.rb")
	for _, target := range platforms {
		archive := must(filepath.Glob(filepath.Join(r.dist, "mirror-mcp_"+version+"_"+target+".*")))[0]
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(read(archive))))
		testenv.Contains(t, checksums, sum+"  "+filepath.Base(archive))
		if !strings.HasPrefix(target, "windows") && !regexp.MustCompile(target+`\.tar\.gz"\s+sha256 "`+sum).MatchString(read(cask)) {
			t.Errorf("the cask lacks the checksum of %s:\n%s", target, read(cask))
		}
	}
	testenv.Contains(t, output(t, command(t, nil, "ruby", "-c", cask)), "Syntax OK")
	testenv.Contains(t, read(cask), "postflight_steps do", "{{staged_path}}/mirror-mcp", "github.com/toby/mirror-mcp/releases/download/v")
	testenv.Lacks(t, read(cask), "must_succeed") // A Homebrew before 6.0.16 cannot read a cask that has it.

	unpack := r.command(t, "tar", "-xzf", filepath.Join(r.dist, "mirror-mcp_"+version+"_"+thisTarget+".tar.gz"))
	output(t, unpack)
	testenv.Contains(t, read(unpack.Dir, "LICENSE"), "MIT")
	reflects(t, r.command(t, filepath.Join(unpack.Dir, "mirror-mcp")))
}

func (r release) testGoInstall(t *testing.T) {
	goEnv := func(name string) string { return strings.TrimSpace(output(t, command(t, nil, "go", "env", name))) }
	install := r.command(t, "go", "install", "github.com/toby/mirror-mcp/cmd/mirror-mcp@latest")
	write(t, install.Dir, ".gitconfig", fmt.Sprintf("[url %q]\ninsteadOf = https://github.com/toby/mirror-mcp\n", "file://"+r.repository))
	// The module cache is empty. Dependencies come from this machine's, as from a proxy.
	install.Env = append(install.Env, "GOPRIVATE=github.com/toby/mirror-mcp", "GOSUMDB=off", "CGO_ENABLED=0", "GOFLAGS=-modcacherw -trimpath",
		"GOPROXY=file://"+goEnv("GOMODCACHE")+"/cache/download", "GOCACHE="+goEnv("GOCACHE"))
	output(t, install)
	installed := filepath.Join(install.Dir, "go/bin/mirror-mcp")
	testenv.Equal(t, "version", output(t, r.command(t, installed, "--version")), version+"\n")
	reflects(t, r.command(t, installed))
}

func (r release) testPrerelease(t *testing.T) {
	write(t, r.dist, "metadata.json", `{"version": "0.8.0-rc.1"}`)
	hub := newHub(t)
	failed, log := r.runWorkflow(t, hub, "0.8.0-rc.1")
	testenv.Equal(t, log, failed+hub.public(t, "0.8.0-rc.1"), "release")
	testenv.Contains(t, read(hub.path("v0.8.0-rc.1", "flags")), "--prerelease=true")
	testenv.Contains(t, output(t, r.command(t, "npm", "dist-tag", "ls", "mirror-mcp")), "latest: "+version, "next: 0.8.0-rc.1")
}

func (r release) testReproducible(t *testing.T) {
	first, elsewhere := read(r.dist, "checksums.txt"), filepath.Join(t.TempDir(), "elsewhere")
	if err := os.Rename(r.repository, elsewhere); err != nil {
		t.Fatal(err)
	}
	r.repository = elsewhere
	r.build(t)
	testenv.Equal(t, "checksums", read(elsewhere, "dist", "checksums.txt"), first)
}
