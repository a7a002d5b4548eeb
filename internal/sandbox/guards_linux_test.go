package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/toby/mirror-mcp/internal/testenv"
)

const privateKey = "-----BEGIN PRIVATE " + "KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7\n-----END PRIVATE KEY-----\n"

func TestNoSecretFileOfTheProjectIsThere(t *testing.T) {
	p := newProject(t, ".gitignore", ".env\n/local\nnode_modules\n.venv\n", "config/secrets.yml", "tracked", "config/signing", privateKey, ".env.example", "public")
	p.Write(".env", "ignored", "new/.env", "in a new folder", ".npmrc", "untracked", "local/deep/.env.production", "deep", "local/.aws/config", "folder",
		"local/deploy", privateKey, "local/clone/.git/config", "nested", "local/data", "public", "node_modules/a/.npmrc", "installed",
		".venv/lib/site-packages/certifi/cacert.pem", "public")
	p.prints(`find . -name .git -o ! -type d | LC_ALL=C sort`,
		lines("./.env.example", "./.gitignore", "./.venv/lib/site-packages/certifi/cacert.pem", "./README", "./local/data"))
	testenv.Equal(t, "the real one", read(t, p.Dir, ".env"), "ignored")
}

func TestOfTheHomeFolderOnlyToolchainsAndCachesAreThere(t *testing.T) {
	p := newProject(t)
	p.home.Write(".ssh/id_rsa", "secret", "notes", "secret", "bin/deploy", "secret", ".npmrc", "secret", ".cache/browser/cookies", "secret",
		".cargo/credentials.toml", "secret", ".cargo/registry/crate", "public", ".m2/settings.xml", "secret", ".m2/repository/jar", "public",
		".config/go/env", "GOPROXY=https://me:secret@example.com\nGOFLAGS=-tags=saved\n", "go/pkg/mod/cache/vcs/config", "secret", "go/pkg/mod/module", "public",
		"node/bin/node", "#!/bin/sh\necho ran\n", "node/include/node/node.h", "public", "node/etc/npmrc", "secret")
	p.Link("leak", filepath.Join(p.home.Dir, "notes"))
	p.Environ = append(p.Environ, "PATH="+p.home.Dir+"/bin:"+p.home.Dir+"/node/bin:"+p.Environ.Get("PATH"))
	p.prints(`test ! -e leak; cd; find . -type f -size +0 | LC_ALL=C sort; node; echo $GOFLAGS $GOPROXY`,
		lines("./.cargo/registry/crate", "./.m2/repository/jar", "./go/pkg/mod/module", "./node/bin/node", "./node/include/node/node.h", "ran", "-tags=saved off"))
	testenv.Contains(t, p.open().Describe(t.Context()), " node", "Limits: 1m0s, 2 GiB of memory, 512 processes, 1 GiB written and 1 MiB of output.")
}

func TestTheOperatorCanAddAFolderLessItsSecrets(t *testing.T) {
	p := newProject(t)
	p.home.Write("data/rows", "public\n", "data/deep/.env", "secret", "data/.ssh/config", "secret")
	p.prints("test ! -e ~/data", "")
	p.Read = []string{filepath.Join(p.home.Dir, "data")}
	p.prints("find ~/data -type f -size +0 -exec cat {} +; echo changed >~/data/rows", "public\n")
	testenv.Equal(t, "on disk", read(t, p.home.Dir, "data/rows"), "public\n")
}

func TestNoVariableOrOpenFileOfTheUsersIsThere(t *testing.T) {
	p := newProject(t)
	t.Setenv("PROCESS_TOKEN", "secret")
	p.Environ = append(p.Environ, "API_KEY=secret", "GOTOOLCHAIN=local")
	inherited, err := unix.Open(filepath.Join(p.home.Dir, ".profile"), unix.O_RDWR, 0) // Go would have it closed on exec.
	must(t, err)
	defer unix.Close(inherited)
	got := p.run(`cat /proc/[0-9]*/environ | tr '\0' '\n' | sort -u; ls -l /proc/[0-9]*/fd`).Output
	testenv.Contains(t, got, "GOTOOLCHAIN=local", "HOME="+p.home.Dir, "script.sh")
	testenv.Lacks(t, got, "secret", ".profile")
}

func TestAScriptIsNotRootAndCannotChangeTheSystem(t *testing.T) {
	p := newProject(t)
	p.prints(`test "$(id -u)" != 0; id -un; grep CapEff /proc/self/status; chmod 0 README; test ! -r README
		test ! -w /usr; test ! -w /proc/sys/kernel/core_pattern; test ! -e /etc/shadow; test ! -e /sys; ulimit -Hc`, lines("sandbox", "CapEff:\t0000000000000000", "0"))
	if unshare, err := exec.LookPath("/usr/bin/unshare"); err == nil {
		p.prints(unshare+" --user true 2>/dev/null || echo refused", "refused\n")
	}
	var host unix.Stat_t
	if must(t, unix.Stat("/dev/null", &host)); os.Getuid() == 0 && unix.Mknod(filepath.Join(p.home.Dir, "null"), host.Mode, int(host.Rdev)) == nil {
		if _, err := os.ReadFile(filepath.Join(p.home.Dir, "null")); err == nil {
			testenv.Lacks(t, p.run("stat -c '<%d %i>' /dev/null").Output, fmt.Sprintf("<%d %d>", host.Dev, host.Ino))
		}
	}
}

func TestNoServerOfTheHostsCanBeReached(t *testing.T) {
	p := newProject(t, ".gitignore", "*.sock\n")
	shared, err := os.MkdirTemp("", "") // A socket's path is short.
	must(t, err)
	defer os.RemoveAll(shared)
	p.Read = []string{shared}
	probe := p.probe()
	t.Chdir(p.Dir)
	for _, at := range [][2]string{{"tcp", "127.0.0.1:0"}, {"unix", "./ignored.sock"}, {"unix", filepath.Join(shared, "shown.sock")}, {"unix", "@" + shared}} {
		server, err := net.Listen(at[0], at[1])
		must(t, err)
		defer server.Close()
		dial := probe + "dial " + at[0] + " " + server.Addr().String()
		outside, _ := exec.Command("sh", "-c", dial).Output()
		testenv.Equal(t, at[1]+" from outside", string(outside), "yes\n")
		p.prints(dial, "no\n")
	}
	p.prints(probe+"listen", "yes\n")
}

func TestAKeyInTheKernelCannotBeRead(t *testing.T) {
	p := newProject(t)
	id, err := unix.AddKey("user", t.Name(), []byte("secret"), unix.KEY_SPEC_PROCESS_KEYRING)
	if err != nil {
		t.Skip("this machine allows no keyring:", err)
	}
	const userMayRead = 0x3f030000
	must(t, unix.KeyctlSetperm(id, userMayRead))
	read := fmt.Sprint(p.probe(), "key ", id)
	outside, _ := exec.Command("sh", "-c", read).Output()
	testenv.Equal(t, "from outside", string(outside), "yes\n")
	p.prints(read, "no\n")
}
