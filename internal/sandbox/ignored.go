package sandbox

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/material"
)

// ignored returns what git ignores in the project, by paths from its folder. A whole folder is one path.
func (s *Sandbox) ignored(ctx context.Context) (paths []string) {
	for _, name := range s.repo.IgnoredUnder(ctx, s.prefix) {
		if name = strings.TrimSuffix(strings.TrimPrefix(name, s.prefix), "/"); name != "" {
			paths = append(paths, name)
		}
	}
	return paths
}

// virtualEnvironments returns the folders of Python's among the ignored paths.
func (s *Sandbox) virtualEnvironments(ignored []string) (folders []string) {
	for _, name := range ignored {
		if path.Base(name) == "pyvenv.cfg" { // One that ignores itself may be listed by its files.
			name = path.Dir(name)
		}
		if folder := filepath.Join(s.folder, name); exists(filepath.Join(folder, "pyvenv.cfg")) && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// installed names the first of the project's own environments, which a script's writer cannot look up.
func (s *Sandbox) installed(ctx context.Context) (found []string) {
	ignored := s.ignored(ctx)
	add := func(folder, note string) {
		if name, err := filepath.Rel(s.root, folder); err == nil && len(found) < 8 {
			found = append(found, name+note)
		}
	}
	for _, folder := range s.virtualEnvironments(ignored) {
		add(folder, "/bin/python (a virtual environment: use it)")
	}
	for _, name := range ignored {
		if path.Base(name) == "node_modules" {
			add(filepath.Join(s.folder, name), "")
		}
	}
	return found
}

// hidden returns all of the live project that a script must not see: what is not ignored, and the secrets among the rest.
func hidden(ctx context.Context, folder string, ignored []string) (paths []string, err error) {
	isIgnored, leadsThere := map[string]bool{}, map[string]bool{".": true}
	for _, name := range ignored {
		isIgnored[name] = true
		for name = path.Dir(name); !leadsThere[name]; name = path.Dir(name) {
			leadsThere[name] = true
		}
	}
	err = filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		switch name := cmp.Or(strings.TrimPrefix(file[len(folder):], "/"), "."); {
		case err != nil:
			return err
		case isIgnored[name]:
			paths = append(paths, secrets(ctx, folder, name, entry)...)
		case leadsThere[name] && entry.IsDir():
			return nil
		default:
			paths = append(paths, name)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return paths, cmp.Or(context.Cause(ctx), err)
}

// secrets returns the secret files at or below a path in a folder. A folder that cannot be searched counts as one.
func secrets(ctx context.Context, folder, name string, entry fs.DirEntry) (found []string) {
	if !entry.IsDir() {
		if isSecret(folder, name, entry) {
			return []string{name}
		}
		return nil
	}
	if material.IsSecret(name+"/") || ctx.Err() != nil {
		return []string{name}
	}
	entries, err := os.ReadDir(filepath.Join(folder, name))
	if err != nil {
		return []string{name}
	}
	for _, e := range entries {
		found = append(found, secrets(ctx, folder, path.Join(name, e.Name()), e)...)
	}
	return found
}

// maxKeyBytes bounds the files that are searched for keys and credentials.
const maxKeyBytes = 32 << 10

func isSecret(folder, name string, entry fs.DirEntry) bool {
	// Installed packages are public and many, so only their names are judged. Their .pem files are the authorities' certificates.
	if full := "/" + name; strings.Contains(full, "/node_modules/") || strings.Contains(full, "/site-packages/") {
		return material.IsSecret(name) && path.Ext(name) != ".pem"
	}
	if material.IsSecret(name) {
		return true
	}
	if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > maxKeyBytes {
		return false
	}
	data, _ := os.ReadFile(filepath.Join(folder, name)) // What we cannot read, the script cannot.
	return material.HoldsSecret(name, data)
}

// mask fills a layer that lies between the live project and the copy with an empty file for each hidden path,
// which hides a whole folder too. It returns those that show through the copy, for the sandbox to delete.
// Whiteouts would need no deleting, but cannot be made on a container's own disk.
func mask(layer, copied string, hidden []string) (showing []string, err error) {
	for _, name := range hidden {
		above, err := os.Lstat(filepath.Join(copied, name))
		if err == nil && !above.IsDir() {
			continue
		}
		if err != nil {
			showing = append(showing, name)
		}
		file := filepath.Join(layer, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, nil, 0o644)); err != nil {
			return nil, err
		}
	}
	return showing, os.MkdirAll(layer, 0o755)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
