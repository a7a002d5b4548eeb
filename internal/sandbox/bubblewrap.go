package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// isolation gives a script a network, processes and a user of its own, and ends them with us.
func isolation() []string {
	return []string{
		"--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--hostname", "sandbox",
		"--uid", fmt.Sprint(user()), "--gid", fmt.Sprint(user()),
		"--dev", "/dev", "--proc", "/proc",
		"--remount-ro", "/proc", // The kernel lets root's processes write its settings, under whatever id they go here.
	}
}

// user returns the id that a script has, which is never root's.
func user() int { return cmp.Or(os.Getuid(), 1000) }

// Check returns which bubblewrap a project in a folder would use, or why none is usable.
func Check(ctx context.Context, environ proc.Environ, folder string) (string, error) {
	var foreign []string
	if in, err := repo.NewGit(folder, environ, false).Open(ctx); err == nil {
		foreign = append(in.Worktrees(ctx), in.Top)
	}
	path, version, err := findBubblewrap(ctx, environ, foreign)
	return version + ", at " + path, err
}

const install = "install bubblewrap 0.11 or later, from your distribution or from conda-forge"

// findBubblewrap returns the first on PATH that works here.
func findBubblewrap(ctx context.Context, environ proc.Environ, foreign []string) (path, version string, err error) {
	if !supported() {
		return "", "", failure.New("the sandbox is for Linux only", "leave out --reproduce, or review on Linux, on amd64 or arm64")
	}
	var first error
	for _, path := range onPath("bwrap", environ, foreign) {
		if version, err = try(ctx, path); err == nil {
			return path, version, nil
		}
		first = cmp.Or(first, err)
	}
	return "", "", cmp.Or(context.Cause(ctx), first, error(failure.New("bwrap is not on PATH, outside the project", install)))
}

// try has a bubblewrap do all that a run needs of the kernel.
func try(ctx context.Context, path string) (version string, err error) {
	run := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, path, args...)
		cmd.Dir, cmd.Env = "/", []string{}
		out, err := cmd.CombinedOutput()
		return text.OneLine(string(out), 300), err
	}
	version, _ = run("--version") // What does not say its version is too old.
	var major, minor int
	if _, _ = fmt.Sscanf(version, "bubblewrap %d.%d", &major, &minor); major == 0 && minor < 11 {
		return "", failure.New(fmt.Sprintf("%s is too old (%s)", path, cmp.Or(version, "no version")), install)
	}
	said, err := run(slices.Concat(isolation(), arguments(system()), []string{"--overlay-src", "/dev/shm", "--tmp-overlay", "/tmp", "/bin/sh", "-c", ":"})...)
	if err != nil {
		return "", failure.New("bubblewrap cannot run here", "it needs Linux 5.11 and user namespaces, which a container, or AppArmor as on Ubuntu, must allow; %s",
			cmp.Or(said, err.Error()))
	}
	return version, nil
}

// onPath returns the programs of a name, less those that lie in a foreign folder or lead to one.
func onPath(name string, environ proc.Environ, foreign []string) (paths []string) {
	for _, folder := range filepath.SplitList(environ.Get("PATH")) {
		path := filepath.Join(folder, name)
		if _, err := exec.LookPath(path); err == nil && filepath.IsAbs(path) &&
			!inAny(foreign, path) && !inAny(foreign, repo.Resolve(folder)) && !inAny(foreign, repo.Resolve(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

func inAny(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return repo.Holds(folder, path) })
}
