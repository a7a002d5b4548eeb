// Eval measures how well each strategy tells right drafts from wrong ones, by
// driving the real binary. See docs/evaluation.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

type options struct {
	binary, model, methods, results, chart string
	items, parallel                        int
	reportOnly                             bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	var o options
	flags := flag.NewFlagSet("eval [flags] DRAFTS.jsonl", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&o.binary, "binary", "mirror-mcp", "the program to measure")
	flags.StringVar(&o.model, "model", "", "its --model (required)")
	flags.StringVar(&o.methods, "methods", "calibrate,verify,refine,ask,stated", "the strategies and baselines to run")
	flags.StringVar(&o.results, "results", "eval-results.jsonl", "where results are kept; a run resumes from it")
	flags.StringVar(&o.chart, "chart", "", "write a chart to this SVG file")
	flags.IntVar(&o.items, "n", 100, "use the first `N` drafts")
	flags.IntVar(&o.parallel, "parallel", 2, "reflections at once")
	flags.BoolVar(&o.reportOnly, "report-only", false, "report on the results so far, and run nothing")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() != 1 || o.model == "" || o.items < 1 || o.parallel < 1 {
		flags.Usage()
		return errors.New("give --model and one file of drafts; --n and --parallel start at 1")
	}
	chosen, err := methodsNamed(o.methods)
	if err != nil {
		return err
	}
	items, err := readItems(flags.Arg(0))
	if err != nil {
		return err
	}
	items = items[:min(o.items, len(items))]
	results, err := openResults(o.results, o.model)
	if err != nil {
		return err
	}
	defer results.file.Close()

	var runErr error
	if !o.reportOnly {
		runErr = runAll(ctx, o, items, chosen, results, stderr)
	}
	scored := score(items, chosen, results)
	report(stdout, o.model, scored)
	if o.chart != "" {
		runErr = errors.Join(runErr, os.WriteFile(o.chart, []byte(chart(o.model, scored)), 0o644))
	}
	return runErr
}
