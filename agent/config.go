package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/agent/internal/model"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/vfs"
)

// Config sets an [Agent] up. It needs a DataDir or a DatabaseURL, and an API key.
type Config struct {
	DataDir     string // the folder of the SQLite database
	DatabaseURL string // of Postgres, which then takes SQLite's place
	// Name tells apart agents that share a database but not their plug-ins' settings.
	// A conversation is worked on only by agents of the name that started it.
	Name string

	APIKey, BaseURL string // default $ANTHROPIC_API_KEY and $ANTHROPIC_BASE_URL
	Model           string // does the work
	SummaryModel    string // shortens a long conversation

	Plugins []Plugin
	// Skills each hold folders with a SKILL.md. A skill replaces a plug-in's of the same name.
	// They are read again at each run.
	Skills []fs.FS
	// Allow lists the actions that [Permit] lets pass, in the runs that this agent is sent.
	Allow []string

	MaxTurns       int // calls of the model in a run; default 50
	MaxTokens      int // in a run, read and written, apart from reads of the cache; default 1,000,000
	MaxReplyTokens int // default 16,384
	ContextTokens  int // the estimated size at which a conversation is compacted; default 120,000
	Limits         vbash.Limits

	Workers int           // steps that this process runs at once; default 32
	Lease   time.Duration // how long a silent worker keeps its step; default 15 s
	Idle    time.Duration // how long an unused sandbox stays in memory; default 5 minutes
	// Retention is how long a conversation is kept after its last event. Zero is for ever.
	Retention time.Duration
	// Description tells an MCP client at /mcp what the agent is for.
	Description string
	Slack       Slack
	Logger      *slog.Logger // default: warnings and errors, on standard error
}

func (c Config) withDefaults() Config {
	c.Model, c.SummaryModel = cmp.Or(c.Model, model.Main), cmp.Or(c.SummaryModel, model.Summary)
	c.MaxTurns, c.MaxTokens = cmp.Or(c.MaxTurns, 50), cmp.Or(c.MaxTokens, 1_000_000)
	c.MaxReplyTokens, c.ContextTokens = cmp.Or(c.MaxReplyTokens, 16_384), cmp.Or(c.ContextTokens, 120_000)
	c.Workers, c.Lease, c.Idle = cmp.Or(c.Workers, 32), cmp.Or(c.Lease, 15*time.Second), cmp.Or(c.Idle, 5*time.Minute)
	c.Logger = cmp.Or(c.Logger, defaultLogger())
	return c
}

func (c Config) check() error {
	switch {
	case c.DataDir == "" && c.DatabaseURL == "":
		return errors.New("the agent needs a DataDir or a DatabaseURL")
	case min(c.MaxTurns, c.MaxTokens, c.MaxReplyTokens, c.ContextTokens, c.Workers) < 0 || min(c.Idle, c.Retention) < 0:
		return errors.New("the agent's caps must not be negative")
	case c.Lease < 100*time.Millisecond:
		return errors.New("the agent's Lease must be at least 100 ms")
	case (c.Slack.Token == "") != (c.Slack.SigningSecret == ""):
		return errors.New("Slack needs both a bot token and a signing secret")
	}
	return nil
}

// Plugin teaches the agent a product. Every field is optional.
//
// After a crash a step is run again, on the sandbox as it was before. So what a
// command or a tool changes outside the sandbox must follow a call of [Permit] or [Intend].
type Plugin struct {
	Prompt string // added to the system prompt
	Dir    string // where the shell starts; sed -i and mv cannot replace a read-only file there
	Label  string // tells a person what the agent works on, such as which account
	// Bookkeeping is a folder of the sandbox that diffs leave out.
	Bookkeeping string
	Commands    []commands.Command
	Tools       []Tool
	Skills      fs.FS
	// Setup writes a conversation's first files, when a tool first needs its sandbox.
	Setup func(ctx context.Context, files vfs.FS) error
	// Refresh brings those files up to date in each later run. Its error is only logged.
	Refresh func(ctx context.Context, files vfs.FS) error
}

// Tool is something that the model can call, besides the shell and its files.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage // a JSON Schema, which the input has passed
	// Run's text is shown to the model, followed by its error, if any.
	Run func(ctx context.Context, files vfs.FS, input json.RawMessage) (string, error)
}
