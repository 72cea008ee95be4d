package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/agent/knockplugin"
	"github.com/vbash-dev/vbash/knock"
)

// settings are the flags that several subcommands share.
type settings struct {
	agent  agent.Config
	knock  knock.Config
	python pythonSettings
}

func (s *settings) dataFlag(flags *flag.FlagSet) {
	var dir string
	if home, err := os.UserHomeDir(); err == nil || os.Getenv("XDG_DATA_HOME") != "" {
		dir = filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "vbash-agent")
	}
	flags.StringVar(&s.knock.DataDir, "data", dir, "keep conversations and the local account in `DIR`")
}

func (s *settings) skillsFlag(flags *flag.FlagSet) {
	flags.Func("skills", "add the skills in `DIR`, each a folder with a SKILL.md; may be repeated", func(dir string) error {
		_, err := os.ReadDir(dir)
		s.agent.Skills = append(s.agent.Skills, os.DirFS(dir))
		return err
	})
}

func (s *settings) sandboxFlags(flags *flag.FlagSet) {
	s.dataFlag(flags)
	s.skillsFlag(flags)
	s.python.flags(flags)
	flags.StringVar(&s.knock.Environment, "environment", "development", "work in Knock's environment `SLUG`")
	flags.StringVar(&s.knock.Branch, "branch", "", "work on the branch `SLUG`")
	flags.Func("allow", "allow these `ACTIONS`, separated by commas: commit, promote, activate, send, delete", func(list string) error {
		for action := range strings.SplitSeq(list, ",") {
			if !slices.Contains([]string{"commit", "promote", "activate", "send", "delete"}, action) {
				return errors.New("the actions are commit, promote, activate, send and delete")
			}
			s.agent.Allow = append(s.agent.Allow, action)
		}
		return nil
	})
}

func (s *settings) modelFlags(flags *flag.FlagSet) {
	flags.StringVar(&s.agent.Model, "model", "", "the `MODEL` that does the work")
	flags.StringVar(&s.agent.SummaryModel, "summary-model", "", "the `MODEL` that shortens a long conversation")
	flags.IntVar(&s.agent.MaxTurns, "max-turns", 0, "end a run after `N` calls of the model, not 50")
	flags.IntVar(&s.agent.MaxTokens, "max-tokens", 0, "end a run after `N` tokens, not 1000000")
	flags.IntVar(&s.agent.MaxReplyTokens, "max-reply-tokens", 0, "let one reply, with its thinking, take `N` tokens, not 16384")
	flags.IntVar(&s.agent.ContextTokens, "context-tokens", 0, "compact a conversation at about `N` tokens, not 120000")
}

func agentFlags(flags *flag.FlagSet) *settings {
	s := &settings{}
	s.sandboxFlags(flags)
	s.modelFlags(flags)
	flags.DurationVar(&s.agent.Retention, "retention", 0, "delete a conversation this `DURATION` after its last event, such as 720h")
	return s
}

var errNoData = errors.New("there is no folder for the data; give --data DIR")

// config completes the agent's settings from the environment.
func (s *settings) config() (agent.Config, error) {
	if s.knock.DataDir == "" {
		return agent.Config{}, errNoData
	}
	s.knock.Token, s.knock.ManagementURL = os.Getenv("KNOCK_SERVICE_TOKEN"), os.Getenv("KNOCK_API_ORIGIN")
	plugin, err := knockplugin.New(s.knock)
	cfg := s.agent
	cfg.Description = mcpDescription
	cfg.Plugins, cfg.DataDir, cfg.DatabaseURL = []agent.Plugin{plugin}, s.knock.DataDir, os.Getenv("DATABASE_URL")
	cfg.Slack = agent.Slack{Token: os.Getenv("SLACK_BOT_TOKEN"), SigningSecret: os.Getenv("SLACK_SIGNING_SECRET")}
	// So a run that began on the sample account is never finished on a real one.
	cfg.Name = fmt.Sprintf("%t %q %q %q", s.knock.Token != "", s.knock.ManagementURL, s.knock.Environment, s.knock.Branch)
	if err == nil {
		err = s.python.addTo(&cfg)
	}
	return cfg, err
}

// withAgent runs f while an agent works.
func (s *settings) withAgent(ctx context.Context, f func(*agent.Agent) error) error {
	cfg, err := s.config()
	if err != nil {
		return err
	}
	a, err := agent.New(ctx, cfg)
	if err != nil {
		return err
	}
	err = f(a)
	return cmp.Or(a.Close(), err)
}

// untilSignal returns a context that the first signal to stop ends. A second one
// ends the process.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
