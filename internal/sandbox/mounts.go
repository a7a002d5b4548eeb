package sandbox

import (
	"cmp"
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
	// own is what a run makes for itself, such as the project. Nothing else is mounted in it.
	own kind = iota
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
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		if path = repo.Resolve(path); info.IsDir() {
			mounts = append(mounts, mount{path, cover, []string{"--tmpfs", path}})
		} else {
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
		case above.path == m.path, above.kind == own, above.kind == link:
		case m.kind == own, (m.kind == cover) != (above.kind == cover), m.kind == overlay && above.kind == readOnly:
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
