package eval

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/proc"
	"github.com/toby/mirror-mcp/internal/repo"
)

// A repository is only read. Its names are from the root, which is prefix below its top.
type repository struct {
	repo.Git
	gitDir, prefix string
	environ        proc.Environ
}

func openRepository(ctx context.Context, w material.Workspace) (_ *repository, err error) {
	root := w.Root
	if root == "" {
		here, err := w.Git(w.WorkingDir).Open(ctx)
		if err != nil {
			return nil, err
		}
		root = here.Top
	}
	git := w.Git(root)
	out, err := git.Output(ctx, "rev-parse", "--absolute-git-dir", "--show-prefix")
	gitDir, prefix, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	return &repository{git, gitDir, prefix, w.Environ}, err
}

// read returns a file as a commit has it, or nothing if it is missing, a link or too large.
func (r *repository) read(ctx context.Context, commit, name string, maxBytes int) ([]byte, error) {
	entry, err := r.Output(ctx, "ls-tree", "-z", "--long", commit, "--", name)
	fields := strings.Fields(entry) // Mode, type, id and size.
	if err != nil || !strings.HasPrefix(entry, "100") {
		return nil, err
	}
	if size, _ := strconv.Atoi(fields[3]); size > maxBytes {
		return nil, nil
	}
	blob, err := r.Output(ctx, "cat-file", "blob", fields[2])
	return []byte(blob), err
}

// A version is a file as it stood in one commit.
type version struct {
	repo         *repository
	commit, name string
}

// open has a call read the file, the project's rules and every look-up from that commit and no other.
// A scratch folder with the first two stands in for the work tree.
func (v *version) open(ctx context.Context, call *mirror.Call) (done func(), err error) {
	scratch, err := os.MkdirTemp("", "mirror-eval-")
	if err != nil {
		return nil, err
	}
	done = func() { _ = os.RemoveAll(scratch) }
	root := filepath.Join(scratch, v.repo.prefix)
	for _, name := range []string{v.name, "AGENTS.md", "CLAUDE.md"} {
		data, err := v.repo.read(ctx, v.commit, name, maxFileBytes)
		if err = cmp.Or(err, write(root, name, data)); err != nil {
			done()
			return nil, err
		}
	}
	// Look-ups see the commit that a diff ends in, and this diff shows nothing.
	call.Files, call.Diff = []string{v.name}, v.commit+".."+v.commit
	environ := slices.Concat(v.repo.environ, []string{"GIT_DIR=" + v.repo.gitDir, "GIT_WORK_TREE=" + scratch})
	call.Workspace = material.Workspace{Root: root, WorkingDir: root, Personal: true, Environ: environ}
	return done, nil
}

func write(root, name string, data []byte) error {
	if data == nil {
		return nil
	}
	if !filepath.IsLocal(name) {
		return errors.New("the commit has a path that leads out of the repository")
	}
	file := filepath.Join(root, name)
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, data, 0o600))
}
