package cli_test

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/mirror"
	"github.com/toby/mirror-mcp/internal/scripted"
	"github.com/toby/mirror-mcp/internal/testenv"
)

func doc(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join(testenv.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// found returns each distinct match of a pattern, as its groups, in order.
func found(pattern, text string) string {
	var all []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, strings.Join(match[1:], " "))
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), "\n")
}

func TestTheDocumentedFlagsAndDefaultsAreTheRealOnes(t *testing.T) {
	var help string
	for _, command := range []string{"serve", "reflect", "review", "hook", "eval", "threads list", "threads show"} {
		help += regexp.MustCompile(`--(help|version)`).ReplaceAllString(run(t, command+" --help").Stdout, "")
	}
	// In help, a placeholder in capitals stands where there is no default.
	actual := found(`(?m)^  (?:-n,|   ) (--[a-z-]+)(?:="?([a-z0-9][^"\s]*))?`, help)
	testenv.Equal(t, "flags in docs/cli.md", found("(?m)^\\| `(--[a-z-]+)` \\| (?:`([^`]+)` )?\\|", doc(t, "docs/cli.md")), actual)
	testenv.Contains(t, actual, "--timeout 2m")
}

func TestTheDocumentedArgumentsAndFieldsAreTheRealOnes(t *testing.T) {
	host := &scripted.Host{Version: scripted.Older}
	testenv.Serve(t, host)
	var list struct {
		Tools []struct {
			InputSchema struct{ Properties map[string]any }
		}
	}
	_ = json.Unmarshal(host.Request(t.Context(), "tools/list", nil).Result, &list)
	names := slices.Collect(maps.Keys(list.Tools[0].InputSchema.Properties))
	for prefix, value := range map[string]any{"": mirror.Result{}, "metadata.": mirror.Metadata{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !slices.Contains([]string{"metadata", "-", ""}, name) {
				names = append(names, prefix+name)
			}
		}
	}
	slices.Sort(names)
	testenv.Equal(t, "names in docs/tool.md", found("(?m)^\\| `([a-z_.]+)` \\|", doc(t, "docs/tool.md")), strings.Join(names, "\n"))
}

func TestTheReadmesExampleCallsWork(t *testing.T) {
	host := &scripted.Host{Version: scripted.Newer, Sample: scripted.Always(scripted.Says("Yes."))}
	repo := testenv.NewRepo(t).Write("test.log", "11 passed\n").Commit("Start").Write("upload.py", "tries = 4\n")
	testenv.Serve(t, host, "PATH="+os.Getenv("PATH"), "--root", repo.Dir)
	examples := regexp.MustCompile(`(?m)^\{"question"[^}]*\}`).FindAllString(doc(t, "README.md"), -1)
	testenv.Equal(t, "examples", len(examples) >= 2, true)
	for _, example := range examples {
		testenv.Equal(t, example, host.Reflect(t.Context(), json.RawMessage(example)).Failure(), "")
	}
}

func TestTheDocsShowTheHooksRealOutput(t *testing.T) {
	t.Chdir(testenv.Root())
	const event = `{"hook_event_name": "Stop", "transcript_path": "internal/hook/testdata/claude.jsonl", "last_assistant_message": "All tests pass."}`
	shown := regexp.MustCompile("(?s)```text\n(.*?)\n```").FindStringSubmatch(doc(t, "docs/claims.md"))
	var block struct{ Reason string }
	_ = json.Unmarshal([]byte(testenv.Run(t, event, "hook").Stdout), &block)
	testenv.Equal(t, "reason", block.Reason, strings.ReplaceAll(shown[1], "\n", " "))
}

func TestTheDocsLinksLeadSomewhere(t *testing.T) {
	pages, _ := fs.Glob(os.DirFS(testenv.Root()), "docs/*.md")
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md", "SECURITY.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(doc(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			if _, err := os.Stat(filepath.Join(testenv.Root(), target)); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if heading := `(?mi)^#+ ` + strings.ReplaceAll(link[2], "-", `\W+`) + `$`; link[2] != "" && !regexp.MustCompile(heading).MatchString(doc(t, target)) {
				t.Errorf("%s: %s has no heading for #%s", page, target, link[2])
			}
		}
	}
}
