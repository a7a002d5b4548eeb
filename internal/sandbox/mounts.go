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

// A mount puts something at a path in the sandbox, which starts empty.
type mount struct {
	path string
	kind kind
	args []string
}

type kind int

// At one path, the first of these wins.
const (
	// project is the snapshot over the ignored files. Nothing else is mounted in it.
	project kind = iota
	// cover hides part of a folder that is shown.
	cover
	// overlay is a folder whose writes are thrown away. A socket in it leads nowhere.
	overlay
	readOnly
	link
)

// show returns the mounts that make a file or folder appear at its own path, if it exists.
func show(path string, as kind) (mounts []mount) {
	target := repo.Resolve(path)
	switch info, err := os.Stat(target); {
	case err != nil || !info.IsDir() && !info.Mode().IsRegular():
		return nil
	case info.IsDir() && as == overlay:
		mounts = []mount{{target, overlay, []string{"--overlay-src", target, "--tmp-overlay", target}}}
	default:
		mounts = []mount{{target, readOnly, []string{"--ro-bind", target, target}}}
	}
	return append(mounts, linkTo(target, path)...)
}

func linkTo(target, path string) []mount {
	if path = filepath.Clean(path); path == target || !filepath.IsAbs(path) {
		return nil
	}
	return []mount{{path, link, []string{"--symlink", target, path}}}
}

// hide returns the mounts that leave nothing to read at those of the paths that exist.
func hide(paths ...string) (mounts []mount) {
	for _, path := range paths {
		path = repo.Resolve(path)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			mounts = append(mounts, mount{path, cover, []string{"--tmpfs", path}})
		} else if err == nil {
			mounts = append(mounts, mount{path, cover, []string{"--ro-bind", os.DevNull, path}})
		}
	}
	return mounts
}

// arrange puts each mount after the one that it lies in, and drops those that would add nothing there.
func arrange(mounts []mount) (kept []mount) {
	slices.SortFunc(mounts, func(a, b mount) int { return cmp.Or(strings.Compare(a.path, b.path), int(a.kind-b.kind)) })
	for _, m := range mounts {
		above := mount{kind: cover}
		for _, k := range kept {
			if k.path == m.path || strings.HasPrefix(m.path, strings.TrimSuffix(k.path, "/")+"/") {
				above = k
			}
		}
		switch {
		case above.path == m.path, above.kind == project, above.kind == link:
		case m.kind == project, (m.kind == cover) != (above.kind == cover), m.kind == overlay && above.kind == readOnly:
			kept = append(kept, m)
		}
	}
	return kept
}

func arguments(mounts []mount) (args []string) {
	for _, m := range arrange(mounts) {
		args = append(args, m.args...)
	}
	return args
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

// ours is where the sandbox has the script.
const ours = "/run/mirror-mcp"

// prepare brings a copy up to a tree, and returns all that the script is to see.
func (s *Sandbox) prepare(ctx context.Context, c treeCopy, tree, script string) ([]mount, error) {
	listed := make(chan []string, 1)
	go func() { listed <- s.ignored(ctx) }()
	run := filepath.Join(c.folder, "run")
	err := cmp.Or(c.update(ctx, s.repo, tree, s.repo.PrefixOf(s.folder)), os.RemoveAll(run), os.Mkdir(run, 0o700))
	ignored := <-listed
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), unwritten(err))
	}
	layers := []string{"--overlay-src", c.files(), "--tmp-overlay", s.folder}
	var placeholders []string
	if len(ignored) > 0 {
		paths, err := hidden(ctx, s.folder, ignored)
		if err != nil {
			return nil, err
		}
		if placeholders, err = mask(filepath.Join(run, "mask"), c.files(), paths); err != nil {
			return nil, unwritten(err)
		}
		layers = append([]string{"--overlay-src", s.folder, "--overlay-src", filepath.Join(run, "mask")}, layers...)
	}
	for i, name := range placeholders {
		placeholders[i] = filepath.Join(s.folder, name)
	}
	mounts := []mount{{s.folder, project, layers}}
	for path, content := range map[string]string{
		ours + "/script.sh":    script,
		ours + "/placeholders": nulTerminated(placeholders),
		"/etc/passwd":          fmt.Sprintf("sandbox:x:%d:%[1]d::%s:/bin/sh\n", user(), s.home),
		"/etc/group":           fmt.Sprintf("sandbox:x:%d:\n", user()),
		"/etc/hosts":           "127.0.0.1 localhost sandbox\n::1 localhost\n",
	} {
		file := filepath.Join(run, filepath.Base(path))
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			return nil, unwritten(err)
		}
		mounts = append(mounts, mount{path, project, []string{"--ro-bind", file, path}})
	}
	private := hide(s.home, s.repo.Top, s.repo.CommonDir, filepath.Dir(c.folder), "/usr/etc", "/usr/src", "/usr/local/etc", "/usr/local/var")
	return slices.Concat(mounts, system(), s.toolchains(), s.extra(ctx), private, hide(sockets()...), linkTo(s.home, s.Environ.Get("HOME"))), nil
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
