package material

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/repo"
	"github.com/toby/mirror-mcp/internal/text"
)

// A Rule is a file of the project's instructions.
type Rule struct {
	text.Document
	// Folder is what it governs, such as "src/", or empty for all.
	Folder string
}

// The bounds keep a long handbook from being paid for in every call.
const (
	maxRuleBytes  = 16_000
	maxRulesBytes = 48_000
	maxImports    = 4
)

// RulesFor returns the rules that govern any of the documents.
func (m *Material) RulesFor(documents []text.Document) (rules []text.Document) {
	for _, rule := range m.Rules {
		governs := func(d text.Document) bool { return strings.HasPrefix(d.Path, rule.Folder) }
		if (rule.Folder == "" || slices.ContainsFunc(documents, governs)) && !slices.Contains(rules, rule.Document) {
			rules = append(rules, rule.Document)
		}
	}
	return rules
}

// A shelf returns the text of each of the names that it has, and that may be sent.
type shelf func(names ...string) (map[string]string, error)

// readRules takes those of the root and of each folder above the work. A change cannot set its own.
func (r *reader) readRules() error {
	if r.Request.Use != ForReview || r.Root == "" {
		return nil
	}
	files, imports := shelf(r.onDisk), shelf(r.onDisk)
	switch {
	case r.IsDiff && !r.Pasted:
		files, imports = r.inTree(r.Snapshot.Base), r.inTree(r.Snapshot.Base)
	case r.Snapshot != nil:
		imports = r.inTree(r.Snapshot.Work)
	}
	folders, names := foldersAbove(PathsOf(r.Documents)), []string{"REVIEW.md"}
	for _, folder := range folders {
		names = append(names, folder+"AGENTS.md", folder+"CLAUDE.md")
	}
	texts, err := files(names...)
	if err != nil {
		return err
	}
	for _, folder := range folders {
		for _, name := range []string{folder + "AGENTS.md", folder + "CLAUDE.md"} {
			if r.addRule(name, texts[name], folder) {
				break
			}
		}
		if folder == "" {
			r.addRule("REVIEW.md", texts["REVIEW.md"], "")
		}
	}
	return r.addImports(imports)
}

// addRule reports whether the rule is there, and short enough to send.
func (r *reader) addRule(name, content, folder string) bool {
	size := len(content)
	for _, rule := range r.Rules {
		if size += len(rule.Text); rule.Path == name && strings.HasPrefix(folder, rule.Folder) {
			return true
		}
	}
	switch {
	case strings.TrimSpace(content) == "":
	case len(content) > maxRuleBytes || size > maxRulesBytes:
		r.skip(name, refusal{reason: "the project's rules are over 16 KB, or 48 KB together"})
		r.Warnings = append(r.Warnings, name+" is too long to send as rules; keep each file under 16 KB and all under 48 KB, or put what reviewers need in REVIEW.md")
	default:
		r.Rules = append(r.Rules, Rule{text.Document{Path: name, Text: content}, folder})
		return true
	}
	return false
}

// addImports follows each @path in the rules, and in what those import.
func (r *reader) addImports(from shelf) error {
	done := 0
	for range maxImports {
		rules := r.Rules[done:]
		done = len(r.Rules)
		for _, rule := range rules {
			names := importsOf(rule.Document)
			texts, err := from(names...)
			if err != nil {
				return err
			}
			for _, name := range names {
				r.addRule(name, texts[name], rule.Folder)
			}
		}
	}
	return nil
}

var importPath = text.Pattern("`[^`]*`|(?:^|[\\s(])@([^\\s`)]*[^\\s`).,;:])")

// importsOf returns the paths that a rule imports. One in code is an example.
func importsOf(rule text.Document) (names []string) {
	var fence text.Fence
	for line := range strings.Lines(rule.Text) {
		if fence.Next(line); fence != "" || !strings.Contains(line, "@") {
			continue
		}
		for _, m := range importPath().FindAllStringSubmatch(line, -1) {
			if name := path.Join(path.Dir(rule.Path), m[1]); m[1] != "" && !path.IsAbs(m[1]) && filepath.IsLocal(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// mayLinkTo reports whether a link may be followed. AGENTS.md and CLAUDE.md are often one file.
func mayLinkTo(name string) bool {
	return filepath.IsLocal(name) && !IsSecret(name) && strings.HasSuffix(name, ".md")
}

func (r *reader) onDisk(names ...string) (map[string]string, error) {
	texts := map[string]string{}
	for _, name := range names {
		target := r.name(repo.Resolve(filepath.Join(r.Root, name)))
		if content, _, err := readText(r.Root, filepath.Join(r.Root, target), name); err == nil && !IsSecret(name) && (target == name || mayLinkTo(target)) {
			texts[name] = content
		}
	}
	return texts, nil
}

func (r *reader) inTree(tree string) shelf {
	return func(names ...string) (map[string]string, error) {
		texts, links, err := r.readEntries(tree, names)
		if err != nil {
			return nil, err
		}
		targets, _, err := r.readEntries(tree, slices.Collect(maps.Values(links)))
		for name, target := range links {
			texts[name] = targets[target]
		}
		return texts, err
	}
}

// readEntries returns the texts of the names that are files in a tree, and the targets of those that are links.
func (r *reader) readEntries(tree string, names []string) (texts, links map[string]string, err error) {
	var paths, ids []string
	for _, name := range names {
		if path, ok := r.PathOf(name); ok && !IsSecret(name) && !r.isStray(path) {
			paths = append(paths, path)
		}
	}
	entries, err := r.Repo.Entries(r.ctx, tree, paths...)
	if err != nil {
		return nil, nil, err
	}
	entries = slices.DeleteFunc(entries, func(e repo.Entry) bool { return !e.IsFile() && e.Mode != repo.Link })
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	texts, links = map[string]string{}, map[string]string{}
	return texts, links, r.Repo.Blobs(r.ctx, ids, maxFileBytes, func(i int, data []byte) error {
		name := r.NameOf(entries[i].Path)
		switch content, _, err := decode(name, data); {
		case err != nil:
		case entries[i].IsFile():
			texts[name] = content
		case mayLinkTo(path.Join(path.Dir(name), content)) && !path.IsAbs(content):
			links[name] = path.Join(path.Dir(name), content)
		}
		return nil
	})
}
