package agent

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/vfs"
)

// kits keeps an agent's kit in step with the customer's skills, which may be edited
// while the agent runs.
type kits struct {
	mu      sync.Mutex
	current *kit
	readAt  time.Time
}

// forRun returns a kit whose skills were read after the run began. It is the same
// kit as before unless they have changed. A skill that is broken, as in the middle
// of an edit, leaves the earlier ones in place.
func (k *kits) forRun(cfg Config, began time.Time) *kit {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(cfg.Skills) == 0 || k.readAt.After(began) {
		return k.current
	}
	k.readAt = time.Now().Truncate(time.Millisecond) // as exact as an event's time
	fresh, err := newKit(cfg)
	if err != nil {
		cfg.Logger.Warn("reading the skills again; the earlier ones stay in use", "error", err)
	} else if !reflect.DeepEqual(fresh.skillSet, k.current.skillSet) {
		k.current = fresh
	}
	return k.current
}

// refreshFiles lets the plug-ins update their files, if this is the first call of
// the run to use the sandbox. Stale files are better than none, so a failure is only logged.
func (s *step) refreshFiles(ctx context.Context, files vfs.FS) {
	usedSandbox := func(e entry) bool { return s.kit.tools[e.Tool].needsSandbox }
	if slices.ContainsFunc(s.log.since(EventPrompt).only(EventToolResult), usedSandbox) {
		return
	}
	for _, plugin := range s.cfg.Plugins {
		if plugin.Refresh == nil {
			continue
		}
		if err := plugin.Refresh(ctx, files); err != nil {
			s.cfg.Logger.Warn("refreshing a plug-in's files", "conversation", s.job.Conversation, "error", err)
		}
	}
}
