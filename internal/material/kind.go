package material

import (
	"path"
	"slices"
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// The patterns are for a name in lower case.
var lockNames = []string{
	"*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*-lock.yaml", "*.lock.json", ".terraform.lock.hcl", "npm-shrinkwrap.json", "go.sum", "go.work.sum", "package.resolved",
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

const (
	sourceEndings = " asm astro awk bash bat c cc cjs clj cljs cmake cmd cpp cr cs css cts cu cxx dart elm erl ex exs f90 fish fs gd go gradle groovy h hh hpp hs htm html" +
		" java jl js jsx kt kts less lisp lua m mjs mk ml mm mts nim nix pas php pl pm proto ps1 psm1 py pyi pyx r rb rkt rs s scala scss sh sol sql sv svelte swift" +
		" tcl tf ts tsx v vb vbs vue zig zsh "
	sourceNames  = " containerfile dockerfile gemfile jenkinsfile justfile makefile rakefile "
	proseEndings = " adoc asciidoc markdown md org rst "
	proseNames   = " authors changelog changes contributors copying licence license news notes notice readme todo "
)

func isOneOf(words, word string) bool { return strings.Contains(words, " "+word+" ") }

// nameAndEnding returns a path's last part in lower case, cut at its last dot.
func nameAndEnding(name string) (string, string) {
	base := strings.ToLower(path.Base(name))
	return strings.TrimSuffix(base, path.Ext(base)), strings.TrimPrefix(path.Ext(base), ".")
}

// IsSource reports whether a path is that of a program's source.
func IsSource(name string) bool {
	stem, ending := nameAndEnding(name)
	return isOneOf(sourceEndings, ending) || ending == "" && isOneOf(sourceNames, stem)
}

// IsProse reports whether a path is that of text for people. Many a .txt is not, such as requirements.txt.
func IsProse(name string) bool {
	stem, ending := nameAndEnding(name)
	return isOneOf(proseEndings, ending) || ending == "" && isOneOf(proseNames, stem) || ending == "txt" && !buildText().MatchString(strings.ToLower(name))
}

var (
	buildText = text.Pattern(`requirements|constraints|cmakelists|robots|runtime`)
	testPath  = text.Pattern(`(?i:(?:^|[/._-])(?:tests?|specs?|testdata|e2e|fixtures?|mocks?)[/._-])|[a-z](?:Tests?|Spec)\.`)
)
