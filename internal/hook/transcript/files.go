package transcript

import (
	"path/filepath"
	"slices"
	"strings"
)

// Edited returns the absolute paths of the project's files, other than prose, that were surely written since the user's last message.
func (t *Turn) Edited() (paths []string, err error) {
	steps, err := t.sinceRequest()
	for _, s := range steps {
		for _, path := range s.Written() {
			if t.InProject(path) != "" && !isProse(path) {
				paths = append(paths, t.absolute(path))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

func isProse(path string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc"}, strings.ToLower(filepath.Ext(path)))
}

// absolute returns where a path of the transcript's points.
func (t *Turn) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(t.source.Dir, path)
}

// InProject returns a file's name in the project, or nothing for one outside it, such as a scratch script.
func (t *Turn) InProject(path string) string {
	for _, folder := range []string{t.source.Project, t.source.Dir} {
		if name, err := filepath.Rel(folder, t.absolute(path)); err == nil && filepath.IsLocal(name) {
			return filepath.ToSlash(name)
		}
	}
	return ""
}

// Written returns the files that a step surely wrote.
func (s Step) Written() (paths []string) {
	if s.Act == Edited {
		return []string{s.Text}
	}
	if !s.Exited || s.Status != 0 {
		return nil
	}
	for _, c := range s.Commands {
		if c.Words[0] == "cd" || c.Words[0] == "pushd" { // From here on, it is not known where a path starts.
			break
		}
		paths = append(paths, c.Into...)
		if c.Words[0] == "sed" && slices.ContainsFunc(c.Words, func(word string) bool { return strings.HasPrefix(word, "-i") }) {
			paths = append(paths, c.Words[len(c.Words)-1])
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return strings.ContainsAny(path, "$~*") })
}
