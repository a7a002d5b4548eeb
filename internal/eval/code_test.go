package eval

import "testing"

func TestLayoutAndCommentsAreNoFix(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		same                bool
	}{
		{"a.go", "if a{x:=1;\n}", "if a {\n\tx := 1\n}\n", true},
		{"a.go", "import (\n\t\"os\"\n\t\"fmt\"\n)\nf(a, b)", "import (\n\t\"fmt\"\n\t\"os\"\n)\nf(\n\ta,\n\tb,\n)", true},
		{"a.c", "f(); // Old.\n/* a\nb */", "f(); // New.\n/* c\nd */", true},
		{"a.ts", "f('a')\r\n", "f(\"a\");\n", true},
		{"a.py", "def f():\n  '''Old.'''\n  return a + b # it's\n", "def f():\n    \"\"\"New,\n    longer.\"\"\"\n    return (\n        a + b\n    )\n", true},
		{"a.py", "from a import b, c\nx = a + \\\n  b\n", "from a import (\n    b,\n    c,\n)\nx = a + b\n", true},
		{"a.sh", "if a; then\nb # Old.\nfi", "if a ; then\n  b\nfi", true},
		{"a.sql", "select 1 -- Old.", "select\n  1", true},

		{"a.go", `f("a b")`, `f("ab")`, false},
		{"a.go", `f("http://a")`, `f("http://b")`, false},
		{"a.c", "*p = 1;", "*p = 2;", false},
		{"a.c", "#define N 1", "#define N 2", false},
		{"a.c", "if (a);\nb();", "if (a)\nb();", false},
		{"a.py", "for a in b:\n    f(a)\n    return c\n", "for a in b:\n    f(a)\nreturn c\n", false},
		{"a.py", "x = a // 2", "x = a // 3", false},
		{"a.py", "f((a))", "f((a,))", false},
		{"a.py", "q = '''a\nb'''", "q = '''a\nc'''", false},
		{"a.sh", "[ $a=$b ]", "[ $a = $b ]", false},
		{"a.sh", "echo '$a'", `echo "$a"`, false},
	} {
		if sameCode(codeOf(c.name, c.before), codeOf(c.name, c.after)) != c.same {
			t.Errorf("%s: %q and %q: want same to be %t", c.name, c.before, c.after, c.same)
		}
	}
}
