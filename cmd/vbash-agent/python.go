package main

import (
	"context"
	"flag"
	"os"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/commands/python"
)

// pythonSettings say whether the agent's sandbox has Python, and with which packages.
type pythonSettings struct {
	on     bool
	config python.Config
}

func (p *pythonSettings) flags(flags *flag.FlagSet) {
	flags.BoolVar(&p.on, "python", false, "give the sandbox python3; the first use installs and compiles it")
	flags.Func("python-packages", "give it python3 with the wheel or folder of pure-Python packages at `PATH`; may be repeated", func(name string) error {
		packages, err := python.Open(name)
		p.on, p.config.Packages = true, append(p.config.Packages, packages)
		return err
	})
}

// addTo adds Python to an agent, if it was asked for.
func (p *pythonSettings) addTo(cfg *agent.Config) (err error) {
	if !p.on {
		return nil
	}
	ctx := context.Background()
	p.config.Progress = os.Stderr
	if p.config.Runtime, err = python.Install(ctx, os.Stderr); err != nil {
		return err
	}
	list, err := python.Commands(ctx, p.config)
	cfg.Plugins = append(cfg.Plugins, agent.Plugin{
		Prompt:   "The sandbox has python3, with its standard library and the packages that `pip list` shows. It has no threads, and pip cannot fetch more.",
		Commands: list,
	})
	return err
}
