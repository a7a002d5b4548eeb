package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/repo"
)

// ours is where the sandbox has the script.
const ours = "/run/mirror-mcp"

// prepare brings a copy up to a tree, and returns all that the script is to see.
func (s *Sandbox) prepare(ctx context.Context, c treeCopy, tree, script string) ([]mount, error) {
	listed := make(chan []string, 1)
	go func() { listed <- s.ignored(ctx) }()
	run := filepath.Join(c.folder, "run")
	err := cmp.Or(c.update(ctx, s.repo, tree, s.prefix), os.RemoveAll(run), os.Mkdir(run, 0o700))
	ignored := <-listed
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), unwritten(err))
	}
	project, placeholders, err := s.project(ctx, c.files(), filepath.Join(run, "mask"), ignored)
	if err != nil {
		return nil, err
	}
	mounts := []mount{project}
	for path, content := range map[string]string{
		ours + "/script.sh":    script,
		ours + "/placeholders": strings.Join(append(placeholders, ""), "\x00"),
		"/etc/passwd":          fmt.Sprintf("sandbox:x:%d:%[1]d::%s:/bin/sh\n", user(), s.home),
		"/etc/group":           fmt.Sprintf("sandbox:x:%d:\n", user()),
		"/etc/hosts":           "127.0.0.1 localhost sandbox\n::1 localhost\n",
	} {
		file := filepath.Join(run, filepath.Base(path))
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			return nil, unwritten(err)
		}
		mounts = append(mounts, mount{path, own, []string{"--ro-bind", file, path}})
	}
	return slices.Concat(mounts, system(), ownDevices(run), s.toolchains(ignored), s.extra(ctx), s.private(filepath.Dir(c.folder)), linkTo(s.home, s.Environ.Get("HOME"))), nil
}

// project returns the copy over the live project's ignored files, and the placeholders that the sandbox must delete there.
func (s *Sandbox) project(ctx context.Context, copied, masks string, ignored []string) (m mount, placeholders []string, err error) {
	m = mount{s.folder, own, []string{"--overlay-src", copied, "--tmp-overlay", s.folder}}
	if len(ignored) == 0 {
		return m, nil, nil
	}
	paths, err := hidden(ctx, s.folder, ignored)
	if err != nil {
		return m, nil, err
	}
	showing, err := mask(masks, copied, paths)
	for _, name := range showing {
		placeholders = append(placeholders, filepath.Join(s.folder, name))
	}
	m.args = append([]string{"--overlay-src", s.folder, "--overlay-src", masks}, m.args...)
	return m, placeholders, unwritten(err)
}

// private hides what may lie in a folder that is shown, such as /usr, unless the operator named it.
func (s *Sandbox) private(cache string) []mount {
	paths := append(sockets(), s.home, s.repo.Top, s.repo.CommonDir, cache, "/usr/etc", "/usr/src", "/usr/local/etc", "/usr/local/var")
	return hide(slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(s.Read, func(named string) bool { return repo.Resolve(named) == path })
	})...)
}

// extra returns what the operator added, less the secrets in its folders.
func (s *Sandbox) extra(ctx context.Context) (mounts []mount) {
	for _, path := range s.Read {
		mounts = append(mounts, show(path, overlay)...)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			for _, name := range secrets(ctx, path, ".", fs.FileInfoToDirEntry(info)) {
				mounts = append(mounts, hide(filepath.Join(path, name))...)
			}
		}
	}
	return mounts
}

// system returns the system's programs, and only that of /etc which they need.
// They are no overlays, since a container often has other mounts in them, which an overlay refuses.
func system() (mounts []mount) {
	for _, pattern := range strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store
		/etc/alternatives /etc/ld.so.* /etc/ld-musl-* /etc/localtime /etc/os-release /etc/protocols /etc/services /etc/mime.types /etc/fonts
		/etc/ssl/certs /etc/pki/ca-trust /etc/pki/tls/certs /etc/crypto-policies /etc/java* /etc/maven/m2.conf /etc/maven/logging /etc/python3* /etc/perl /etc/php`) {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			mounts = append(mounts, show(path, readOnly)...)
		}
	}
	return mounts
}

// sockets returns the paths at which the host's programs listen. A read-only mount would not keep a script from them.
func sockets() (paths []string) {
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		if _, path, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); ok {
			paths = append(paths, "/"+path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
