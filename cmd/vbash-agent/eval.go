package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/vbash-dev/vbash/agent/eval"
)

func evalCommand(flags *flag.FlagSet) runner {
	s, cfg := &settings{}, eval.Config{}
	s.modelFlags(flags)
	s.skillsFlag(flags)
	flags.StringVar(&cfg.JudgeModel, "judge-model", "", "the `MODEL` that grades against a task's rubric")
	flags.IntVar(&cfg.Trials, "k", 3, "run each task `K` times")
	flags.IntVar(&cfg.Parallel, "parallel", 4, "run `N` trials at once")
	flags.Func("tasks", "take the tasks from the YAML files in `DIR`, not the built-in ones", func(dir string) error {
		_, err := os.ReadDir(dir)
		cfg.Tasks = os.DirFS(dir)
		return err
	})
	least := flags.Float64("min", 1, "exit with status 1 if pass^k is below `SHARE`")
	asJSON := flags.Bool("json", false, "print the report as JSON")
	return func(ctx context.Context, names []string) error {
		if cfg.Trials < 1 || cfg.Parallel < 1 || !(*least >= 0 && *least <= 1) {
			return errors.New("-k and --parallel must be at least 1, and --min from 0 to 1")
		}
		ctx, stop := untilSignal(ctx)
		defer stop()
		cfg.Agent, cfg.Only = s.agent, names
		report, err := eval.Run(ctx, cfg)
		switch {
		case err != nil:
		case *asJSON:
			err = json.NewEncoder(os.Stdout).Encode(report)
		default:
			err = say(summarize(report))
		}
		if err == nil && report.PassK[report.K-1] < *least {
			return statusFailed
		}
		return err
	}
}

func summarize(report eval.Report) string {
	var text strings.Builder
	for _, task := range report.Tasks {
		fmt.Fprintf(&text, "%d/%d %s\n", task.Passed, report.K, task.Name)
		for i, trial := range task.Trials {
			for _, failure := range trial.Failures {
				fmt.Fprintf(&text, "    trial %d: %s\n", i+1, strings.Join(strings.Fields(failure), " "))
			}
		}
	}
	for i, share := range report.PassK {
		fmt.Fprintf(&text, "pass^%d %.3f\n", i+1, share)
	}
	return text.String()
}
