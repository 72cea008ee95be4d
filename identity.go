package vbash

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"sync"

	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/system/world"
	"github.com/vbash-dev/vbash/vfs"
)

// portableName matches the names of users and hosts that every tool can print and read.
var portableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$`) })

// name settles what the user and the machine are called.
func (u *setup) name(cfg Config) error {
	for _, name := range []string{cfg.User, cfg.Hostname} {
		if name != "" && !portableName().MatchString(name) {
			return fmt.Errorf("vbash: %q cannot name a user or a host", name)
		}
	}
	u.names = system.Names{User: cmp.Or(cfg.User, system.DefaultNames.User), Host: cmp.Or(cfg.Hostname, system.DefaultNames.Host)}
	if _, given := cfg.Env["USER"]; cfg.User != "" && !given {
		u.env = layOver(u.env, map[string]string{"USER": cfg.User})
	}
	return nil
}

// writeNames puts the names in those files of /etc that are still as NewFS made them.
func (s *Sandbox) writeNames(ctx context.Context) {
	if s.names == system.DefaultNames {
		return
	}
	usual := world.NameFiles(system.DefaultNames)
	for name, text := range world.NameFiles(s.names) {
		if data, _ := vfs.ReadFile(ctx, s.files, name); string(data) == usual[name] {
			_ = vfs.WriteFile(ctx, s.files, name, []byte(text), 0o644) // It may be read-only.
		}
	}
}
