package material

import (
	"strings"

	"github.com/toby/mirror-mcp/internal/text"
)

// The grades of a line that holds a name. A use has 0.
const (
	imported = -1
	// local is a variable in a function, or a field.
	local    = 1
	declared = 2
)

// The shapes are for a line in which § stands for the name. Together they cover
// Go, Python, JavaScript and TypeScript, Rust, Java, and most that look like them.
var (
	importLine  = text.Pattern(`^\s*(?:import\b|from\s+\S+\s+import\b|(?:pub\s+)?use\s|export\s+(?:type\s+)?\{|§,?\s*$)`)
	commentLine = text.Pattern(`^\s*(?://|#|/?\*)`)
	statement   = text.Pattern(`^\s*(?:return|new|await|throw|else|yield|go|defer|case|if|for|while|with|assert|raise|in|not|and|or|match|elif|switch)\b`)
	declaration = text.Pattern(`^[\w\s()"@]*?\b(?:func|def|fn|fun|function\*?|class|struct|enum|trait|interface|type|record|union|module|namespace|mod|macro_rules!)\s+§|` +
		`^func \([^)]*\) §|` + // A Go method.
		`^(?:(?:export|pub(?:\(\w+\))?|declare) )*(?:const|let|var|val|static)(?: mut)? §|^§\s*(?::[^=]+)?=[^=]|` + // A variable at the top.
		`^\s*(?:[\w<>\[\],.?@*&]+\s+)+[*&]?§\([^;]*$|^\s*(?:[\w<>\[\],.?@]+\s+)+§\([^;=]*\w \w+\)[\w\s,]*;|` + // A method after its type.
		`^\s*(?:public|private|protected|static)\b[^=(]*\s§\s*[=;]|` + // A field that others can name.
		`^\s*§(?:<.*>)?\([^()]*\)\s*(?::.*)?\{\s*$|^\s*§\s*[:=]\s*(?:async\s*)?(?:function\b|\(.*=>)`) // A method of a class or an object.
	localDeclaration = text.Pattern(`\b(?:const|let|var|val)(?: mut)? §|^\s*(?:self\.|this\.)?§\s*(?::[^=]+)?:?=[^=]|^\s*(?:pub )?§\??:\s*[\w\[&][^,=]*;?$|^\t§\s+[\w\[*]`)
)

func gradeOf(line string) int {
	switch {
	case importLine().MatchString(line):
		return imported
	case commentLine().MatchString(line), statement().MatchString(line):
	case declaration().MatchString(line):
		return declared
	case localDeclaration().MatchString(line):
		return local
	}
	return 0
}

const (
	maxDefinitionLines = 100
	maxCommentLines    = 12
)

var leadsDefinition = text.Pattern(`^\s*(?://|#|/?\*|@)`)

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// definitionAt returns the lines, from 1, of what starts on one: its comments, and all that is indented under it.
func definitionAt(lines []string, line int) (first, last int) {
	for first = line; first > max(1, line-maxCommentLines) && leadsDefinition().MatchString(lines[first-2]); {
		first--
	}
	depth := indentOf(lines[line-1])
	last = line
	for next := line + 1; next <= min(len(lines), line+maxDefinitionLines); next++ {
		switch rest := strings.TrimSpace(lines[next-1]); {
		case rest == "":
		case indentOf(lines[next-1]) > depth, indentOf(lines[next-1]) == depth && (strings.ContainsAny(rest[:1], ")]}>{") || rest == "where" || rest == "end"):
			last = next
		default:
			return first, last
		}
	}
	return first, last
}
