package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/toby/mirror-mcp/internal/finding"
)

// A pair is two answers, and whether they are the same.
type pair struct {
	Question, A, B string
	Same           bool
}

// comparePairs takes one of each pair as the draft and the other as all five samples.
// The grouping call is answered truly, so each error is one that code was sure of.
func comparePairs(pairs []pair) error {
	wrongly, grouped := map[bool]int{}, 0
	for _, p := range pairs {
		truth := map[bool]string{true: "SAME: 1, 2", false: "SAME: none"}[p.Same]
		r := recording{map[string][]string{"m": slices.Repeat([]string{p.B}, 5)}, func(string) string { return truth }}
		result, err := r.calibrate(cmp.Or(p.Question, "What is the answer?"), p.A, "--model=openai/m")
		if err != nil {
			return err
		}
		if same := result.Verdict == finding.Holds; same != p.Same {
			wrongly[same]++
			fmt.Printf("- wrong: %q and %q\n", p.A, p.B)
		}
		grouped += result.Metadata.ModelCalls - 5
	}
	fmt.Printf("%d pairs: %d wrongly the same, %d wrongly different; %d (%.0f%%) needed the grouping call.\n\n",
		len(pairs), wrongly[true], wrongly[false], grouped, 100*float64(grouped)/float64(len(pairs)))
	return nil
}
