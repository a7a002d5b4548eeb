package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/toby/mirror-mcp/internal/failure"
	"github.com/toby/mirror-mcp/internal/history"
	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/repo"
)

type historySettings struct {
	History string `setting:"" placeholder:"DIR" help:"Where findings are kept between reviews, or off. By default in git's folder, and off over HTTP and in eval."`
}

func (s historySettings) apply(p *Process, engine *mirror.Engine) (err error) {
	engine.History, err = s.setting(p)
	return err
}

func (s historySettings) setting(p *Process) (history.Setting, error) {
	dir := s.History
	if dir == "" || strings.EqualFold(dir, "off") {
		return history.Setting{InRepository: dir == ""}, nil
	}
	if rest, ok := strings.CutPrefix(filepath.ToSlash(dir)+"/", "~/"); ok { // No shell stands between a host's configuration and us.
		dir = filepath.Join(p.Environ.Get("HOME", "USERPROFILE"), rest)
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join(p.Dir, dir)
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return history.Setting{}, usage("--history takes a folder or off, and %q is a file", s.History)
	}
	return history.Setting{Dir: dir}, nil
}

// openHistory returns the history of the project that a person is in.
func (s *settings) openHistory(ctx context.Context, p *Process) (*history.History, error) {
	setting, err := s.setting(p)
	switch {
	case err != nil:
		return nil, err
	case setting == history.Setting{}:
		return nil, usage("the history is off, so there are no findings; check --history and MIRROR_HISTORY")
	case s.Root != "" && !isFolder(s.root(p)):
		return nil, usage("--root: %q is not a folder", s.Root)
	}
	in, noRepo := s.workspace(p, true).Repo(ctx)
	root := ""
	if in == nil {
		if root = p.Dir; s.Root != "" {
			root = s.root(p)
		}
		root = repo.Resolve(root)
	}
	h, err := setting.Open(ctx, in, root)
	if h == nil && err == nil {
		err = failure.New("there is no history here", "run this in a git repository, or pass the --history folder that the review had (%s)", failure.Of(noRepo).Details)
	}
	return h, err
}
