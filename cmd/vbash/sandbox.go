package main

import (
	"cmp"
	"fmt"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands/sqlite"
	"github.com/vbash-dev/vbash/vfs"
)

const (
	homeDir    = "/home/user"
	projectDir = homeDir + "/project"
)

// config turns the flags into a sandbox's configuration. The host folders that it
// opens stay open until the program exits.
func (o *options) config() (vbash.Config, error) {
	cfg := vbash.Config{Dir: o.startDir(), Env: o.env, Limits: o.limits}
	cfg.Commands = append(cfg.Commands, sqlite.Command())
	if o.hardened {
		cfg.Limits = overlayLimits(o.limits, vbash.HardenedLimits())
	}
	if o.root == "" {
		return cfg, nil
	}
	host, err := vfs.OpenHost(o.root, false)
	if err != nil {
		return cfg, fmt.Errorf("--root: %w", err)
	}
	cfg.FS, err = vfs.NewMounts(vfs.NewMemory(), vfs.Mount{Path: projectDir, FS: vfs.NewOverlay(host)})
	return cfg, err
}

func overlayLimits(over, under vbash.Limits) vbash.Limits {
	return vbash.Limits{
		Timeout:   cmp.Or(over.Timeout, under.Timeout),
		Memory:    cmp.Or(over.Memory, under.Memory),
		FileBytes: cmp.Or(over.FileBytes, under.FileBytes),
		Files:     cmp.Or(over.Files, under.Files),
		Output:    cmp.Or(over.Output, under.Output),
		Depth:     cmp.Or(over.Depth, under.Depth),
		Jobs:      cmp.Or(over.Jobs, under.Jobs),
		Script:    cmp.Or(over.Script, under.Script),
		Steps:     cmp.Or(over.Steps, under.Steps),
	}
}
