package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/js"
	"github.com/vbash-dev/vbash/commands/python"
	"github.com/vbash-dev/vbash/commands/wasi"
)

// engines says which of the languages and programs that run as WebAssembly a sandbox has.
type engines struct {
	js, python bool
	packages   []string // folders and wheels of the host, for Python
	wasi       []string // each is NAME=FILE
}

func (e *engines) flags() []flag {
	return []flag{
		{"js", "", "add node and js-exec, which run JavaScript and TypeScript", setTrue(&e.js)},
		{"python", "", "add python3 and pip; the first use installs and compiles them", setTrue(&e.python)},
		{"python-packages", "PATH", "give Python a wheel or a folder of pure-Python packages; repeatable", addText(&e.packages)},
		{"wasi", "NAME=FILE", "add a WASI program as the command NAME; repeatable", addText(&e.wasi)},
	}
}

// commands returns the commands of the engines that are on. It may be called for each
// sandbox: a process compiles each language only once.
func (e engines) commands(ctx context.Context) (list []commands.Command, err error) {
	switch {
	case e.python:
		if list, err = pythonCommands(ctx, e.packages); err != nil {
			return nil, err
		}
	case len(e.packages) > 0:
		return nil, errors.New("--python-packages needs --python")
	}
	if e.js {
		list = append(list, js.Commands(js.Config{})...)
	}
	for _, pair := range e.wasi {
		command, err := wasiCommand(ctx, pair)
		if err != nil {
			return nil, fmt.Errorf("--wasi: %w", err)
		}
		list = append(list, command)
	}
	return list, nil
}

func pythonCommands(ctx context.Context, packages []string) (_ []commands.Command, err error) {
	cfg := python.Config{Progress: os.Stderr}
	for _, name := range packages {
		folder, err := python.Open(name)
		if err != nil {
			return nil, fmt.Errorf("--python-packages: %w", err)
		}
		cfg.Packages = append(cfg.Packages, folder)
	}
	if cfg.Runtime, err = python.Install(ctx, os.Stderr); err != nil {
		return nil, err
	}
	return python.Commands(ctx, cfg)
}

func wasiCommand(ctx context.Context, pair string) (commands.Command, error) {
	name, file, _ := strings.Cut(pair, "=")
	if name == "" || file == "" || strings.Contains(name, "/") {
		return commands.Command{}, fmt.Errorf("%q: want NAME=FILE", pair)
	}
	module, err := os.ReadFile(file)
	if err != nil {
		return commands.Command{}, hostError{file, err}
	}
	return wasi.Command(ctx, name, module)
}
