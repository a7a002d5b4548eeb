package material_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/toby/mirror-mcp/internal/material"
	"github.com/toby/mirror-mcp/internal/quote"
	"github.com/toby/mirror-mcp/internal/testenv"
	"github.com/toby/mirror-mcp/internal/text"
)

func TestEveryLineKeepsItsNumberHoweverTheWorkIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var before, after strings.Builder
	want := map[string]int{}
	for i, number := 0, 1; i < 600; i++ {
		line, fate := fmt.Sprintf("\tstep(%d)\n", i), random.IntN(12)
		if i%2 == 1 { // Git puts a removed line before one that is added beside it.
			fate = 2
		}
		if fate != 0 {
			before.WriteString(line)
		}
		if fate < 2 {
			want[line] = number
		}
		if fate != 1 {
			after.WriteString(line)
			number++
		}
	}
	repo := testenv.NewRepo(t).Write("a.go", before.String()).Commit("first").Write("a.go", after.String())
	for _, request := range []material.Request{{Diff: "HEAD"}, {Diff: "HEAD", Use: material.ForReview}, {Files: []string{"a.go"}}} {
		for _, size := range []int{500, 2000, 100_000} {
			request.Limit = 1 << 20
			m, err := material.Workspace{Root: repo.Dir}.Read(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			m.Cut("", size, 1000)
			var pieces []text.Document
			for _, part := range m.Parts {
				pieces = append(pieces, part...)
				testenv.Equal(t, "the part fits", material.Size(part) <= size, true)
			}
			finder := quote.NewFinder(pieces)
			for line, number := range want {
				if request.Diff != "" || strings.Contains(after.String(), line) {
					at, _ := finder.Find(line, quote.Hint{})
					testenv.Equal(t, line, at.Line, number)
				}
			}
		}
	}
}

func FuzzDiffs(f *testing.F) {
	f.Add("diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+yy\n\\ No newline\n", "yy", 300)
	f.Add("--- \"a/\\303\"\n+++ /dev/null\n@@@ -1 -1 +1 @@@\n\nBinary files a and b differ\n", "a", 1)
	f.Fuzz(func(t *testing.T, diff, quoted string, size int) {
		m, err := material.Workspace{}.Read(t.Context(), material.Request{Diff: diff, Limit: 1 << 30})
		if err != nil {
			return
		}
		m.Cut("", 1+int(uint(size)%1000), 10)
		for _, part := range m.Parts {
			if at, found := quote.NewFinder(part).Find(quoted, quote.Hint{}); found && at.Quote == "" {
				t.Fatal("an empty quote was placed")
			}
		}
	})
}
