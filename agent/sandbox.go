package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/agent/internal/skills"
	"github.com/vbash-dev/vbash/agent/internal/tracing"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/vfs"
)

// SandboxConfig describes the sandbox that a conversation starts with, for a person
// or a test to use. It needs no database and no model. In its commands, [Permit]
// asks only cfg.Allow.
func SandboxConfig(ctx context.Context, cfg Config) (vbash.Config, error) {
	k, err := newKit(cfg)
	if err != nil {
		return vbash.Config{}, err
	}
	config, err := k.sandboxConfig(vbash.NewFS())
	if err != nil {
		return vbash.Config{}, err
	}
	for i, command := range config.Commands {
		config.Commands[i].Run = func(ctx context.Context, p *commands.Process) error {
			return command.Run(context.WithValue(ctx, guardKey{}, guard{allow: cfg.Allow}), p)
		}
	}
	return config, k.setUp(ctx, config.FS)
}

func (k *kit) sandboxConfig(root vfs.FS) (vbash.Config, error) {
	config := vbash.Config{Limits: k.cfg.Limits}
	for _, plugin := range k.cfg.Plugins {
		config.Dir, config.Commands = cmp.Or(config.Dir, plugin.Dir), append(config.Commands, plugin.Commands...)
	}
	files, err := vfs.NewMounts(root, vfs.Mount{Path: skills.Dir, FS: k.skills})
	config.FS = files
	protectReadOnly(&config)
	return config, err
}

func (k *kit) setUp(ctx context.Context, files vfs.FS) error {
	for _, plugin := range k.cfg.Plugins {
		if plugin.Setup != nil {
			if err := plugin.Setup(ctx, files); err != nil {
				return err
			}
		}
	}
	return nil
}

// sandbox is a conversation's files and shell.
type sandbox struct {
	box     *vbash.Sandbox
	shell   *vbash.Shell
	kit     *kit              // whose skills it shows
	version int64             // of its last snapshot
	saved   *vbash.Checkpoint // as of that snapshot; nil before the first
	before  *vbash.Checkpoint // as of the step's start
	closing atomic.Bool

	memory      *vfs.Memory // holds its files
	created     int64       // as its conversation was
	deltas      int         // since its last whole snapshot
	storedBytes int64       // of that snapshot and those deltas
}

// openSandbox gives the step the sandbox as it was at the last commit.
func (s *step) openSandbox(ctx context.Context) (err error) {
	box := s.sandboxes.take(s.job.Conversation)
	// Another process may have gone on since, or deleted the conversation, or a skill may have changed.
	if box == nil || box.version != s.job.Sandbox || box.created != s.job.Created || box.kit != s.kit {
		box.close()
		box = &sandbox{version: s.job.Sandbox, created: s.job.Created, kit: s.kit, memory: vbash.NewFS()}
		err = s.start(ctx, box)
	}
	if err == nil && box.version > 0 {
		s.refreshFiles(ctx, box.box.FS())
	}
	if err == nil {
		box.before, err = box.shell.Checkpoint(ctx)
	}
	if err != nil {
		box.close()
		return fmt.Errorf("the sandbox could not start: %w", err)
	}
	s.sandbox = box
	return nil
}

func (s *step) start(ctx context.Context, box *sandbox) error {
	config, err := s.kit.sandboxConfig(box.memory)
	if err != nil {
		return err
	}
	config.Middleware = box.intercept
	box.box, err = vbash.New(config)
	if err != nil {
		return err
	}
	box.shell = box.box.NewShell()
	if box.version == 0 {
		return s.kit.setUp(ctx, config.FS)
	}
	snapshots, err := s.job.Snapshots(ctx)
	if err != nil {
		return retryable{err}
	}
	return box.restore(ctx, snapshots)
}

// close ends the background jobs. s may be nil.
func (s *sandbox) close() {
	if s != nil && s.shell != nil {
		s.closing.Store(true)
		_ = s.shell.Close() // it never fails
	}
}

// maxCommandSpans keeps a loop from flooding a trace.
const maxCommandSpans = 200

type commandsKey struct{}

// countCommands gives a traced tool call its allowance of spans.
func countCommands(ctx context.Context) context.Context {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return ctx
	}
	return context.WithValue(ctx, commandsKey{}, new(atomic.Int64))
}

func (s *sandbox) intercept(ctx context.Context, call vbash.Call, next func() int) error {
	if s.closing.Load() { // the conversation goes on, so its EXIT trap must not run
		return errors.New("the sandbox is being put away")
	}
	if count, traced := ctx.Value(commandsKey{}).(*atomic.Int64); !traced || count.Add(1) > maxCommandSpans {
		next()
		return nil
	}
	name := strings.ToValidUTF8(clip(call.Args[0], 100), "?") // the arguments may hold a customer's data
	_, span := tracing.Start(ctx, "exec "+name, trace.WithAttributes(attribute.String("process.executable.name", name)))
	defer span.End()
	status := next()
	span.SetAttributes(attribute.Int("process.exit.code", status))
	if status != 0 {
		span.SetStatus(codes.Error, "")
	}
	return nil
}
