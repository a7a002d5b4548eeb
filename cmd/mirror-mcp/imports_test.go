package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/toby/mirror-mcp/internal/testenv"
)

// layers returns the packages in the order in which the architecture page lists them.
func layers(t *testing.T) (names []string) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range regexp.MustCompile(`(?m)^internal/([a-z]+) `).FindAllStringSubmatch(string(page), -1) {
		names = append(names, row[1])
	}
	return names
}

func TestImportsPointDownTheArchitecturePage(t *testing.T) {
	const ours = "github.com/toby/mirror-mcp/internal/"
	order, internal := layers(t), os.DirFS(filepath.Join(testenv.Root(), "internal"))
	// The only importers of what must stay in one place.
	owners := map[string][]string{"github.com/modelcontextprotocol/go-sdk": {"server"}, "os/exec": {"repo", "proc", "source", "sandbox"}}
	files, _ := doublestar.Glob(internal, "**/*.go")
	testenv.Equal(t, "there are files", len(files) > 100, true)
	for _, name := range files {
		layer, _, _ := strings.Cut(name, "/")
		if strings.HasSuffix(name, "_test.go") || slices.Contains([]string{"cmd", "scripted", "testenv"}, layer) {
			continue
		}
		if !slices.Contains(order, layer) {
			t.Fatalf("docs/architecture.md does not list %s", layer)
		}
		source, _ := fs.ReadFile(internal, name)
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			path := strings.Trim(spec.Path.Value, `"`)
			if imported, ok := strings.CutPrefix(path, ours); ok && slices.Index(order, strings.Split(imported, "/")[0]) < slices.Index(order, layer) {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
			for prefix, allowed := range owners {
				if strings.HasPrefix(path, prefix) && !slices.Contains(allowed, layer) {
					t.Errorf("%s imports %s, which only %v may", name, path, allowed)
				}
			}
		}
	}
}
