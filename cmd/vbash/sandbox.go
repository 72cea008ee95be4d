package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/cmd/internal/repl"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/curl"
	"github.com/vbash-dev/vbash/commands/sqlite"
	"github.com/vbash-dev/vbash/vfs"
)

const (
	homeDir    = "/home/user"
	projectDir = homeDir + "/project"
)

// ballast is never touched, so it takes no real memory. It puts off the garbage collector,
// which otherwise runs every few milliseconds during a walk of a host folder, or under --rpc.
var ballast []byte //nolint:unused

const ballastSize = 12 << 20

// mount is a folder of the host in the sandbox.
type mount struct {
	host, path string
	writable   bool
}

// config turns the flags into a sandbox's configuration. The stores are the parts of
// its FS that are in memory. Host folders stay open until the program exits.
func (o *options) config() (cfg vbash.Config, stores []repl.Store, err error) {
	cfg = vbash.Config{Dir: o.startDir(), Env: o.env, Limits: o.limits, User: o.user, Hostname: o.hostname}
	if o.hardened {
		cfg.Limits = overlayLimits(o.limits, vbash.HardenedLimits())
	}
	if cfg.Commands, err = o.commands(); err != nil || o.root == "" && len(o.mounts) == 0 {
		return cfg, nil, err
	}
	ballast = make([]byte, ballastSize)
	var mounts []vfs.Mount
	if o.root != "" {
		host, err := vfs.OpenHost(o.root, o.write)
		if err != nil {
			return cfg, nil, fmt.Errorf("--root: %w", hostError{o.root, err})
		}
		mounts = []vfs.Mount{{Path: projectDir, FS: host}}
		if !o.write {
			overlay := vfs.NewOverlay(host)
			mounts[0].FS, stores = overlay, append(stores, overlay)
		}
	}
	for _, m := range o.mounts {
		host, err := vfs.OpenHost(m.host, m.writable)
		if err != nil {
			return cfg, nil, fmt.Errorf("--mount: %w", hostError{m.host, err})
		}
		mounts = append(mounts, vfs.Mount{Path: m.path, FS: host})
	}
	memory := vbash.NewFS()
	cfg.FS, err = vfs.NewMounts(memory, mounts...)
	return cfg, append(stores, memory), err
}

func (o *options) commands() ([]commands.Command, error) {
	var rules []curl.Rule
	for _, prefix := range o.urls {
		rules = append(rules, curl.Rule{Prefix: prefix, Methods: append([]string{"GET", "HEAD"}, o.methods...)})
	}
	return extraCommands(context.Background(), o.engines, rules)
}

// extraCommands returns the commands that a sandbox has besides the standard ones.
func extraCommands(ctx context.Context, e engines, allowed []curl.Rule) ([]commands.Command, error) {
	list, err := e.commands(ctx)
	if err != nil {
		return nil, err
	}
	list = append(list, sqlite.Command())
	if len(allowed) == 0 {
		return list, nil
	}
	clients, err := curl.Commands(curl.Config{Allow: allowed})
	if err != nil {
		return nil, fmt.Errorf("--allow-url: %w", err)
	}
	return append(list, clients...), nil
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
